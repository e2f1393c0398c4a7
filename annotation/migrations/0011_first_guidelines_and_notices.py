from django.db import migrations


def number_existing_guidelines(apps, schema_editor):
    Project, Version = (apps.get_model("annotation", name) for name in ("Project", "GuidelinesVersion"))
    written = Project._base_manager.exclude(guidelines="")
    Version.objects.bulk_create(Version(project=one, number=1, text=one.guidelines) for one in written)
    written.update(guidelines_version=1)


class Migration(migrations.Migration):
    dependencies = [("annotation", "0010_guidelines_and_notices")]
    operations = [migrations.RunPython(number_existing_guidelines, migrations.RunPython.noop)]
