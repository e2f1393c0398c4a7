from django.db import migrations, models


def summarise_gold_again(apps, schema_editor):
    """Stored gold was paired and judged by the earlier structure rules."""
    projects = apps.get_model("annotation", "Project").objects
    for project in projects.filter(kind_name="endpoints", samples__state="gold").distinct():
        apps.get_model("annotation", "Job").objects.create(project=project, kind="summarise_gold", is_exclusive=True)


class Migration(migrations.Migration):
    dependencies = [("annotation", "0005_batches_and_tags")]

    operations = [
        migrations.AddField(model_name="project", name="ignored_rules", field=models.JSONField(blank=True, default=list)),
        migrations.RunPython(summarise_gold_again, migrations.RunPython.noop),
    ]
