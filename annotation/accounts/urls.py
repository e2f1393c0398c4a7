from django.urls import path

from annotation.accounts.api import session, tokens, users

urlpatterns = [
    path("session/", session.SessionView.as_view()),
    path("session/password/", session.PasswordView.as_view()),
    path("setup/", session.SetupView.as_view()),
    path("tokens/", tokens.TokensView.as_view()),
    path("tokens/<id:token_id>/", tokens.TokenView.as_view()),
    path("users/<id:user_id>/tokens/", tokens.UserTokensView.as_view()),
    path("users/<id:user_id>/tokens/<id:token_id>/", tokens.UserTokenView.as_view()),
    path("users/", users.UsersView.as_view()),
    path("users/<id:user_id>/", users.UserView.as_view()),
]
