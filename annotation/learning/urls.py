from django.urls import path

from annotation.learning.api import learning, suggestions, trained_models

urlpatterns = [
    path("projects/<slug:slug>/learning/", learning.LearningView.as_view()),
    path("projects/<slug:slug>/learning/resume/", learning.ResumeLearningView.as_view()),
    path("projects/<slug:slug>/learning/predict/", learning.PredictPoolView.as_view()),
    path("projects/<slug:slug>/models/", trained_models.ModelsView.as_view()),
    path("projects/<slug:slug>/models/upload/", trained_models.ModelUploadView.as_view()),
    path("projects/<slug:slug>/models/starter/", trained_models.NewStarterView.as_view()),
    path("projects/<slug:slug>/models/<id:number>/compare/", trained_models.CompareModelView.as_view()),
    path("projects/<slug:slug>/models/<id:number>/", trained_models.ModelView.as_view()),
    path("projects/<slug:slug>/models/<id:number>/activate/", trained_models.ActivateModelView.as_view()),
    path("projects/<slug:slug>/models/<id:number>/file/", trained_models.ModelFileView.as_view()),
    path("projects/<slug:slug>/models/<id:number>/labels/", trained_models.TrainingLabelsView.as_view()),
    path("seats/<id:seat_id>/suggest/", suggestions.SeatSuggestionView.as_view()),
    path("samples/<id:sample_id>/suggest/", suggestions.SampleSuggestionView.as_view()),
]
