import annotation.models.fields
import django.db.models.deletion
from django.db import migrations, models


def fill_in(apps, schema_editor):
    round = apps.get_model("annotation", "Round").objects.filter(pk=models.OuterRef("round"))
    apps.get_model("annotation", "Flag").objects.update(label=models.Subquery(round.values("reference")))


class Migration(migrations.Migration):

    dependencies = [
        ("annotation", "0008_deleted_and_archived"),
    ]

    operations = [
        migrations.AddField(
            model_name='flag',
            name='label',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='flags', to='annotation.label'),
        ),
        migrations.AddField(
            model_name='label',
            name='based_on',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotation.label'),
        ),
        migrations.AddField(
            model_name='label',
            name='reason',
            field=models.TextField(blank=True, db_default='', default=''),
        ),
        migrations.AddField(
            model_name='round',
            name='start_label',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotation.label'),
        ),
        migrations.AddField(
            model_name='round',
            name='tallies',
            field=annotation.models.fields.NumbersField(null=True),
        ),
        migrations.AlterField(
            model_name='label',
            name='source',
            field=models.CharField(choices=[('agreement', 'agreement'), ('vote', 'vote'), ('refinement', 'refinement'), ('single', 'single'), ('adjudication', 'adjudication'), ('import', 'import'), ('edit', 'edit'), ('revert', 'revert')], max_length=12),
        ),
        migrations.AddIndex(
            model_name='seat',
            index=models.Index(condition=models.Q(('answered_at__isnull', False)), fields=['user', 'project', 'answered_at'], name='seat_answers'),
        ),
        migrations.RunPython(fill_in, migrations.RunPython.noop),
    ]
