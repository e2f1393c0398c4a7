from django.urls import path

from annotation.projects.api import members, projects

urlpatterns = [
    path("projects/<slug:slug>/members/", members.MembersView.as_view()),
    path("projects/<slug:slug>/members/<id:user_id>/", members.MemberView.as_view()),
    path("policy-presets/", projects.PolicyPresetsView.as_view()),
    path("projects/", projects.ProjectsView.as_view()),
    path("projects/<slug:slug>/", projects.ProjectView.as_view()),
    path("projects/<slug:slug>/queues/", projects.QueuesView.as_view()),
]
