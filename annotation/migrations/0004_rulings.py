import django.db.models.deletion
from django.db import migrations, models


def fill_in(apps, schema_editor):
    rulings = apps.get_model("annotation", "Seat").objects.filter(task="adjudicate")
    rulings.update(saw_answers=True)
    rulings.filter(status="answered", shapes__isnull=False).update(ruling="gold")
    later = rulings.filter(round=models.OuterRef("round"), answered_at__gte=models.OuterRef("created_at"))
    first = models.Subquery(later.order_by("answered_at").values("id")[:1])
    apps.get_model("annotation", "Flag").objects.update(answered_by=first)


class Migration(migrations.Migration):

    dependencies = [
        ("annotation", "0003_session_salt"),
    ]

    operations = [
        migrations.AddField(
            model_name='flag',
            name='answered_by',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotation.seat'),
        ),
        migrations.AddField(
            model_name='flag',
            name='reply',
            field=models.TextField(blank=True, default=''),
        ),
        migrations.AddField(
            model_name='seat',
            name='ruling',
            field=models.CharField(blank=True, choices=[('gold', 'gold'), ('set_aside', 'set_aside'), ('relabel', 'relabel'), ('resume', 'resume')], db_default='', default='', max_length=10),
        ),
        migrations.AddField(
            model_name='seat',
            name='saw_answers',
            field=models.BooleanField(db_default=False, default=False),
        ),
        migrations.RunPython(fill_in, migrations.RunPython.noop),
    ]
