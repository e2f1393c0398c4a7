from django.urls import path

from annotation.workflow.api import answers, gold, past_work, tasks

urlpatterns = [
    path("seats/<id:seat_id>/draft/", answers.DraftView.as_view()),
    path("seats/<id:seat_id>/answer/", answers.AnswerView.as_view()),
    path("seats/<id:seat_id>/vote/", answers.VoteView.as_view()),
    path("seats/<id:seat_id>/ruling/", answers.RulingView.as_view()),
    path("seats/<id:seat_id>/skip/", answers.SkipView.as_view()),
    path("seats/<id:seat_id>/flag/", answers.FlagView.as_view()),
    path("seats/<id:seat_id>/release/", answers.ReleaseView.as_view()),
    path("projects/<slug:slug>/next/", tasks.NextView.as_view()),
    path("seats/<id:seat_id>/", tasks.SeatView.as_view()),
    path("seats/<id:seat_id>/reopen/", past_work.ReopenView.as_view()),
    path("seats/<id:seat_id>/final/", past_work.FinalView.as_view()),
    path("projects/<slug:slug>/my-work/", past_work.PastWorkView.as_view()),
    path("samples/<id:sample_id>/editable/", gold.EditableView.as_view()),
    path("samples/<id:sample_id>/gold/", gold.GoldView.as_view()),
    path("samples/<id:sample_id>/revert/", gold.RevertView.as_view()),
]
