from annotation.jobs.kinds import Chore, Handler

HANDLERS: dict[str, Handler] = {
    "train": Handler("mlworker.tasks.training.train", "gpu", isolated=True, exclusive=True),
    "assess_model": Handler("mlworker.tasks.assessment.assess_model", "gpu", isolated=True, exclusive=True),
    "predict": Handler("mlworker.tasks.prediction.predict_pool", "gpu", isolated=True, exclusive=True),
}
CHORES: list[Chore] = [
    Chore("annotation.services.training.start_due_rounds", 60),
    Chore("annotation.services.training.remove_working_files", 300),
]
