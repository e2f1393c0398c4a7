from django.urls import path

from annotation.projects.api import guidelines, members, notices, onboarding, preferences, projects

urlpatterns = [
    path("projects/<slug:slug>/members/", members.MembersView.as_view()),
    path("projects/<slug:slug>/members/<id:user_id>/", members.MemberView.as_view()),
    path("policy-presets/", projects.PolicyPresetsView.as_view()),
    path("projects/", projects.ProjectsView.as_view()),
    path("projects/<slug:slug>/", projects.ProjectView.as_view()),
    path("projects/<slug:slug>/queues/", projects.QueuesView.as_view()),
    path("projects/<slug:slug>/guidelines/", guidelines.GuidelinesView.as_view()),
    path("projects/<slug:slug>/guidelines/preview/", guidelines.PreviewView.as_view()),
    path("projects/<slug:slug>/guidelines/versions/", guidelines.VersionsView.as_view()),
    path("projects/<slug:slug>/guidelines/seen/", guidelines.SeenView.as_view()),
    path("projects/<slug:slug>/guidelines/pictures/", guidelines.PicturesView.as_view()),
    path("projects/<slug:slug>/guidelines/pictures/<id:picture_id>/", guidelines.PictureView.as_view()),
    path("projects/<slug:slug>/guidelines/examples/<slug:example>/", guidelines.ExampleView.as_view()),
    path("projects/<slug:slug>/guidelines/gold/<id:sample_id>/", guidelines.GoldView.as_view()),
    path("projects/<slug:slug>/first-steps/", onboarding.FirstStepsView.as_view()),
    path("projects/<slug:slug>/practice/", onboarding.PracticeView.as_view()),
    path("projects/<slug:slug>/practice/<id:frame>/pixels/", onboarding.PracticePixelsView.as_view()),
    path("notices/", notices.NoticesView.as_view()),
    path("notices/read/", notices.ReadNoticesView.as_view()),
    path("preferences/", preferences.PreferencesView.as_view()),
]
