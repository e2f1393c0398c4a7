"""Which structure rules a project applies, and keeping the figures of its gold in step with them."""

from django.db import transaction

from annotation.bulk import in_turns
from annotation.jobs.run import Run
from annotation.jobs.table import enqueue
from annotation.models import Project, Sample
from annotation.workflow.services import samples
from labeling.shapes import from_json

BATCH_SIZE = 200


@transaction.atomic
def ignore_rules(project: Project, rules: tuple[str, ...]) -> None:
    if list(rules) != project.ignored_rules:
        project.ignored_rules = list(rules)
        project.save(update_fields=["ignored_rules"])
        enqueue("summarise_gold", project, coalesce=True)


def summarise_gold(run: Run) -> None:
    """Work out each gold image's shortest overhang, and whether its structure is odd, afresh."""
    project = run.project
    gold = project.samples.filter(state=Sample.State.GOLD)
    ids = list(gold.order_by("id").values_list("id", flat=True))
    for turn, batch in enumerate(in_turns(ids, BATCH_SIZE)):
        run.progress(turn * BATCH_SIZE, len(ids))
        labels = list(gold.filter(pk__in=batch).values_list("id", "label", "label__shapes"))
        summaries = {
            id: project.kind.summary(from_json(shapes), project.ignored_rules) for id, _, shapes in labels
        }
        with run.transaction():
            # Gold that was replaced meanwhile has its own figures already.
            rows = samples.lock(gold.filter(pk__in=batch, label__in=[label for _, label, _ in labels]))
            for row in rows:
                summary = summaries[row.pk]
                row.overhang, row.is_odd = summary.overhang, summary.is_odd
            Sample.objects.bulk_update(rows, ["overhang", "is_odd"])
