from django.urls import path

from annotation.accounts.api import session, sign_on, tokens, users

urlpatterns = [
    path("session/", session.SessionView.as_view()),
    path("session/password/", session.PasswordView.as_view()),
    path("sign-on/", sign_on.BeginView.as_view(), name="sign-on"),
    path("sign-on/callback/", sign_on.CallbackView.as_view(), name="sign-on-callback"),
    path("setup/", session.SetupView.as_view()),
    path("tokens/", tokens.TokensView.as_view()),
    path("tokens/<id:token_id>/", tokens.TokenView.as_view()),
    path("users/<id:user_id>/tokens/", tokens.UserTokensView.as_view()),
    path("users/<id:user_id>/tokens/<id:token_id>/", tokens.UserTokenView.as_view()),
    path("users/", users.UsersView.as_view()),
    path("users/<id:user_id>/", users.UserView.as_view()),
]
