import annotation.models.fields
import django.contrib.auth.validators
import django.db.models.deletion
import django.db.models.functions.text
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):

    initial = True

    dependencies = [
    ]

    operations = [
        migrations.CreateModel(
            name='FailedSignIn',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('username', models.CharField(max_length=64)),
                ('address', models.CharField(max_length=64)),
                ('at', models.DateTimeField(db_index=True, default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='Sample',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=500)),
                ('file', models.CharField(max_length=200)),
                ('sha256', models.CharField(max_length=64)),
                ('page', models.PositiveIntegerField(default=0)),
                ('width', models.PositiveIntegerField()),
                ('height', models.PositiveIntegerField()),
                ('serial', models.CharField(blank=True, max_length=200)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('state', models.CharField(choices=[('screening', 'Screening'), ('pool', 'Pool'), ('labeling', 'Labeling'), ('voting', 'Voting'), ('adjudication', 'Adjudication'), ('gold', 'Gold'), ('set_aside', 'Set Aside')], default='screening', max_length=12)),
                ('verdict', models.CharField(blank=True, max_length=20)),
                ('reason', models.TextField(blank=True)),
                ('region', models.JSONField(null=True)),
                ('priority', models.IntegerField(default=0)),
                ('rank', models.IntegerField(default=1073741824)),
                ('split', models.CharField(blank=True, max_length=10)),
                ('uncertainty', models.FloatField(null=True)),
                ('count', models.PositiveIntegerField(null=True)),
                ('overhang', models.FloatField(null=True)),
                ('attribute_bits', models.IntegerField(default=0)),
                ('is_odd', models.BooleanField(default=False)),
                ('duplicate_of', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='duplicates', to='annotation.sample')),
            ],
        ),
        migrations.CreateModel(
            name='Label',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('shapes', annotation.models.fields.NumbersField()),
                ('attributes', models.JSONField(default=list)),
                ('source', models.CharField(choices=[('agreement', 'agreement'), ('vote', 'vote'), ('refinement', 'refinement'), ('single', 'single'), ('adjudication', 'adjudication'), ('import', 'import')], max_length=12)),
                ('seat_ids', models.JSONField(default=list)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('superseded_at', models.DateTimeField(null=True)),
            ],
        ),
        migrations.CreateModel(
            name='Project',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('slug', models.SlugField(max_length=64, unique=True)),
                ('name', models.CharField(max_length=200)),
                ('kind_name', models.CharField(choices=[('endpoints', 'endpoints'), ('defects', 'defects')], max_length=20)),
                ('classes', models.JSONField()),
                ('policy_values', models.JSONField()),
                ('guidelines', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='Prediction',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('source', models.CharField(default='model', max_length=10)),
                ('shapes', annotation.models.fields.NumbersField()),
                ('scores', annotation.models.fields.NumbersField(default=dict)),
                ('region', models.JSONField(null=True)),
                ('uncertainty', models.FloatField(null=True)),
                ('signals', models.JSONField(default=dict)),
                ('features', models.BinaryField(null=True)),
                ('is_confident', models.BooleanField(default=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
        ),
        migrations.CreateModel(
            name='User',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('password', models.CharField(max_length=128, verbose_name='password')),
                ('last_login', models.DateTimeField(blank=True, null=True, verbose_name='last login')),
                ('username', models.CharField(max_length=64, unique=True, validators=[django.contrib.auth.validators.UnicodeUsernameValidator()])),
                ('is_active', models.BooleanField(default=True)),
                ('is_site_admin', models.BooleanField(default=False)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
            ],
            options={
                'constraints': [models.UniqueConstraint(django.db.models.functions.text.Lower('username'), name='one_account_per_name')],
            },
        ),
        migrations.CreateModel(
            name='ApiToken',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=100)),
                ('digest', models.CharField(max_length=64, unique=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='tokens', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='Fingerprint',
            fields=[
                ('sample', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='fingerprint', serialize=False, to='annotation.sample')),
                ('version', models.PositiveSmallIntegerField()),
                ('spectrum', models.BinaryField()),
                ('features', models.BinaryField(null=True)),
                ('sketch', models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name='Event',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('state', models.CharField(choices=[('screening', 'Screening'), ('pool', 'Pool'), ('labeling', 'Labeling'), ('voting', 'Voting'), ('adjudication', 'Adjudication'), ('gold', 'Gold'), ('set_aside', 'Set Aside')], max_length=12)),
                ('note', models.TextField(blank=True)),
                ('at', models.DateTimeField(default=django.utils.timezone.now)),
                ('user', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('sample', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='events', to='annotation.sample')),
            ],
        ),
        migrations.AddField(
            model_name='sample',
            name='label',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotation.label'),
        ),
        migrations.AddField(
            model_name='label',
            name='author',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name='label',
            name='sample',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='labels', to='annotation.sample'),
        ),
        migrations.CreateModel(
            name='SerialPattern',
            fields=[
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='+', serialize=False, to='annotation.project')),
                ('expression', models.CharField(max_length=200)),
            ],
        ),
        migrations.AddField(
            model_name='sample',
            name='project',
            field=models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='samples', to='annotation.project'),
        ),
        migrations.CreateModel(
            name='LabelUpload',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('files', models.JSONField(default=list)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='label_uploads', to='annotation.project')),
            ],
        ),
        migrations.CreateModel(
            name='Job',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('kind', models.CharField(max_length=30)),
                ('params', models.JSONField(default=dict)),
                ('is_exclusive', models.BooleanField(default=False)),
                ('status', models.CharField(choices=[('queued', 'Queued'), ('running', 'Running'), ('done', 'Done'), ('failed', 'Failed'), ('cancelled', 'Cancelled')], default='queued', max_length=10)),
                ('attempt', models.PositiveSmallIntegerField(default=0)),
                ('done', models.PositiveIntegerField(default=0)),
                ('total', models.PositiveIntegerField(default=0)),
                ('message', models.TextField(blank=True)),
                ('result', models.JSONField(null=True)),
                ('error', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('started_at', models.DateTimeField(null=True)),
                ('seen_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('finished_at', models.DateTimeField(null=True)),
                ('user', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='jobs', to='annotation.project')),
            ],
        ),
        migrations.CreateModel(
            name='Membership',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('role', models.CharField(choices=[('annotator', 'Annotator'), ('reviewer', 'Reviewer'), ('admin', 'Admin')], max_length=10)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memberships', to='annotation.project')),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='memberships', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.AddField(
            model_name='sample',
            name='prediction',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotation.prediction'),
        ),
        migrations.AddField(
            model_name='prediction',
            name='sample',
            field=models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='predictions', to='annotation.sample'),
        ),
        migrations.CreateModel(
            name='Release',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.CharField(max_length=64)),
                ('note', models.TextField(blank=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('classes', models.JSONField()),
                ('facts', models.JSONField()),
                ('card', models.TextField()),
                ('author', models.ForeignKey(null=True, on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('project', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='releases', to='annotation.project')),
            ],
        ),
        migrations.CreateModel(
            name='ReleaseItem',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('split', models.CharField(max_length=10)),
                ('grade', models.CharField(blank=True, max_length=10)),
                ('region', models.JSONField(null=True)),
                ('label', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='release_items', to='annotation.label')),
                ('release', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='items', to='annotation.release')),
                ('sample', models.ForeignKey(on_delete=django.db.models.deletion.RESTRICT, related_name='release_items', to='annotation.sample')),
            ],
        ),
        migrations.CreateModel(
            name='Round',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('attempt', models.PositiveSmallIntegerField(default=1)),
                ('route', models.CharField(choices=[('blind', 'blind'), ('uncertain', 'uncertain'), ('confident', 'confident')], max_length=10)),
                ('depth', models.PositiveSmallIntegerField(default=0)),
                ('is_flagged', models.BooleanField(default=False)),
                ('impasse', models.CharField(blank=True, max_length=20)),
                ('outcome', models.CharField(blank=True, choices=[('gold', 'Gold'), ('rejected', 'Rejected'), ('cancelled', 'Cancelled'), ('checked', 'Checked')], max_length=10)),
                ('opened_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('closed_at', models.DateTimeField(null=True)),
                ('is_scored', models.BooleanField(default=False)),
                ('prediction', models.ForeignKey(null=True, on_delete=django.db.models.deletion.RESTRICT, related_name='rounds', to='annotation.prediction')),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='rounds', to='annotation.project')),
                ('reference', models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='checks', to='annotation.label')),
                ('sample', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='rounds', to='annotation.sample')),
            ],
        ),
        migrations.AddField(
            model_name='label',
            name='round',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.CASCADE, related_name='labels', to='annotation.round'),
        ),
        migrations.CreateModel(
            name='Flag',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('note', models.TextField()),
                ('at', models.JSONField(null=True)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('user', models.ForeignKey(on_delete=django.db.models.deletion.PROTECT, related_name='+', to=settings.AUTH_USER_MODEL)),
                ('round', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='flags', to='annotation.round')),
            ],
        ),
        migrations.CreateModel(
            name='Seat',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('task', models.CharField(choices=[('label', 'Label'), ('vote', 'Vote'), ('adjudicate', 'Adjudicate')], max_length=10)),
                ('stage', models.PositiveSmallIntegerField()),
                ('slot', models.PositiveSmallIntegerField(null=True)),
                ('status', models.CharField(choices=[('open', 'Open'), ('held', 'Held'), ('answered', 'Answered'), ('skipped', 'Skipped'), ('lapsed', 'Lapsed'), ('closed', 'Closed')], default='open', max_length=8)),
                ('lease_until', models.DateTimeField(null=True)),
                ('answered_at', models.DateTimeField(null=True)),
                ('active_seconds', models.FloatField(default=0)),
                ('edits', models.PositiveIntegerField(default=0)),
                ('attributes', models.JSONField(default=list)),
                ('assists', models.JSONField(default=dict)),
                ('draft_version', models.PositiveIntegerField(default=0)),
                ('draft', annotation.models.fields.NumbersField(null=True)),
                ('shapes', annotation.models.fields.NumbersField(null=True)),
                ('choice', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.CASCADE, related_name='votes', to='annotation.seat')),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='seats', to='annotation.project')),
                ('round', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='seats', to='annotation.round')),
                ('user', models.ForeignKey(db_index=False, null=True, on_delete=django.db.models.deletion.PROTECT, related_name='seats', to=settings.AUTH_USER_MODEL)),
            ],
        ),
        migrations.CreateModel(
            name='SplitShares',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('test', models.FloatField()),
                ('validation', models.FloatField()),
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, related_name='split_shares', to='annotation.project')),
            ],
        ),
        migrations.CreateModel(
            name='TrainedModel',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('number', models.PositiveIntegerField()),
                ('origin', models.CharField(choices=[('starter', 'Starter'), ('trained', 'Trained'), ('uploaded', 'Uploaded')], max_length=10)),
                ('preset', models.CharField(blank=True, max_length=20)),
                ('steps', models.PositiveIntegerField(null=True)),
                ('options', models.JSONField(default=dict)),
                ('created_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('file', models.CharField(blank=True, max_length=200)),
                ('working_files', models.JSONField(default=list)),
                ('classes', models.JSONField(default=list)),
                ('gold_count', models.PositiveIntegerField(default=0)),
                ('train_count', models.PositiveIntegerField(default=0)),
                ('newest_label_id', models.BigIntegerField(default=0)),
                ('losses', models.JSONField(default=list)),
                ('was_promoted', models.BooleanField(null=True)),
                ('decision', models.TextField(blank=True)),
                ('scores', models.JSONField(default=dict)),
                ('breakdown', models.JSONField(default=dict)),
                ('calibration', models.JSONField(default=list)),
                ('threshold', models.FloatField(null=True)),
                ('job', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotation.job')),
                ('labels', models.ManyToManyField(related_name='trained_models', to='annotation.label')),
                ('parent', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotation.trainedmodel')),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='trained_models', to='annotation.project')),
            ],
        ),
        migrations.AddField(
            model_name='prediction',
            name='model',
            field=models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='predictions', to='annotation.trainedmodel'),
        ),
        migrations.CreateModel(
            name='Watch',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('location', models.CharField(max_length=500)),
                ('checked_at', models.DateTimeField(null=True)),
                ('error', models.TextField(blank=True)),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='watches', to='annotation.project')),
            ],
        ),
        migrations.CreateModel(
            name='WatchedFile',
            fields=[
                ('id', models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name='ID')),
                ('name', models.TextField()),
                ('stamp', models.CharField(max_length=100)),
                ('stamped_at', models.DateTimeField(default=django.utils.timezone.now)),
                ('is_taken', models.BooleanField(default=False)),
                ('error', models.TextField(blank=True)),
                ('watch', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='files', to='annotation.watch')),
            ],
        ),
        migrations.CreateModel(
            name='SecondOpinion',
            fields=[
                ('label', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='second_opinion', serialize=False, to='annotation.label')),
                ('shapes', models.JSONField()),
                ('uncertainty', models.FloatField()),
                ('faults', models.PositiveIntegerField()),
                ('is_correct', models.BooleanField()),
                ('model', models.ForeignKey(on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.trainedmodel')),
                ('project', models.ForeignKey(db_index=False, on_delete=django.db.models.deletion.CASCADE, related_name='+', to='annotation.project')),
            ],
        ),
        migrations.CreateModel(
            name='Learning',
            fields=[
                ('project', models.OneToOneField(on_delete=django.db.models.deletion.CASCADE, primary_key=True, related_name='learning', serialize=False, to='annotation.project')),
                ('stalled_rounds', models.PositiveSmallIntegerField(default=0)),
                ('uses_starter', models.BooleanField(default=True)),
                ('is_automatic', models.BooleanField(default=True)),
                ('min_new_gold', models.PositiveIntegerField(default=50)),
                ('patience', models.PositiveSmallIntegerField(default=2)),
                ('confident_target', models.FloatField(default=0.95)),
                ('preset', models.CharField(max_length=20)),
                ('steps', models.PositiveIntegerField(null=True)),
                ('options', models.JSONField(default=dict)),
                ('limit_values', models.JSONField(default=dict)),
                ('active', models.ForeignKey(null=True, on_delete=django.db.models.deletion.SET_NULL, related_name='+', to='annotation.trainedmodel')),
            ],
        ),
        migrations.AddIndex(
            model_name='job',
            index=models.Index(fields=['status', 'kind'], name='job_queue'),
        ),
        migrations.AddConstraint(
            model_name='job',
            constraint=models.UniqueConstraint(condition=models.Q(('is_exclusive', True), ('status', 'running')), fields=('project', 'kind'), name='one_exclusive_job_running'),
        ),
        migrations.AddConstraint(
            model_name='membership',
            constraint=models.UniqueConstraint(fields=('project', 'user'), name='one_role_per_project'),
        ),
        migrations.AddIndex(
            model_name='sample',
            index=models.Index(fields=['project', 'state', '-priority', 'rank', 'id'], name='sample_queue'),
        ),
        migrations.AddConstraint(
            model_name='sample',
            constraint=models.UniqueConstraint(fields=('project', 'sha256', 'page'), name='one_sample_per_image'),
        ),
        migrations.AddConstraint(
            model_name='release',
            constraint=models.UniqueConstraint(fields=('project', 'name'), name='one_release_per_name'),
        ),
        migrations.AddConstraint(
            model_name='releaseitem',
            constraint=models.UniqueConstraint(fields=('release', 'sample'), name='one_label_per_released_image'),
        ),
        migrations.AddIndex(
            model_name='round',
            index=models.Index(fields=['project', 'is_scored', 'closed_at'], name='round_progress'),
        ),
        migrations.AddConstraint(
            model_name='round',
            constraint=models.UniqueConstraint(condition=models.Q(('closed_at', None), ('reference', None)), fields=('sample',), name='one_open_round'),
        ),
        migrations.AddConstraint(
            model_name='label',
            constraint=models.UniqueConstraint(condition=models.Q(('superseded_at', None)), fields=('sample',), name='one_current_label'),
        ),
        migrations.AddIndex(
            model_name='seat',
            index=models.Index(fields=['status', 'project', 'task', 'id'], name='seat_queue'),
        ),
        migrations.AddIndex(
            model_name='seat',
            index=models.Index(fields=['user', 'status', 'round'], name='seat_holder'),
        ),
        migrations.AddConstraint(
            model_name='seat',
            constraint=models.UniqueConstraint(fields=('round', 'stage', 'slot'), name='one_seat_per_slot'),
        ),
        migrations.AddConstraint(
            model_name='seat',
            constraint=models.UniqueConstraint(condition=models.Q(('status__in', ['held', 'answered', 'skipped']), models.Q(('task', 'adjudicate'), _negated=True)), fields=('round', 'user'), name='one_seat_per_person'),
        ),
        migrations.AddConstraint(
            model_name='trainedmodel',
            constraint=models.UniqueConstraint(fields=('project', 'number'), name='one_model_per_number'),
        ),
        migrations.AddConstraint(
            model_name='watch',
            constraint=models.UniqueConstraint(fields=('project', 'location'), name='one_watch_per_location'),
        ),
        migrations.AddIndex(
            model_name='secondopinion',
            index=models.Index(condition=models.Q(('faults__gt', 0)), fields=['project', 'uncertainty'], name='doubted_gold'),
        ),
    ]
