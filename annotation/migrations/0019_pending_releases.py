from django.db import migrations, models


class Migration(migrations.Migration):

    dependencies = [
        ('annotation', '0018_prelabel_bias_and_counts'),
    ]

    operations = [
        migrations.AddField(
            model_name='release',
            name='is_pending',
            field=models.BooleanField(db_default=False, default=False),
        ),
    ]
