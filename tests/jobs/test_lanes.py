from annotation.jobs import runner, table
from annotation.models import Job
from annotation.projects.services.projects import create_project


def test_training_leaves_room_for_another_projects_screening(db, monkeypatch):
    *training, screening = (create_project(f"line-{number}") for number in range(4))
    for project in training:
        table.enqueue("train", project)
    table.enqueue("screen", screening)
    started = []

    def run_job(job_id):
        """While each job runs, another lane looks for work."""
        started.append(table.claim(job_id).kind)
        runner.run_next(Job.objects.filter(kind__in=["train", "screen"]))
        return True

    monkeypatch.setattr(runner, "run_job", run_job)
    runner.run_next(Job.objects.filter(kind="train"))
    assert started == ["train", "train", "screen"]
