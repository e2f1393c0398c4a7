"""Webhooks and their delivery logs. They make the server call other machines, so they are for site admins."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.access import access_project, require_site_admin
from annotation.api.base import View
from annotation.line.services import webhooks
from annotation.models import Delivery, Project, Webhook

LISTED_DELIVERIES = 100


class WebhookSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    url = serializers.CharField(max_length=1000)
    events = serializers.ListField(
        child=serializers.ChoiceField(webhooks.EVENTS), min_length=1, max_length=50
    )
    dropped = serializers.IntegerField(read_only=True, help_text="Messages that found its queue full.")


class NewWebhookSerializer(WebhookSerializer):
    secret = serializers.CharField(help_text="Shown this once.")


class DeliverySerializer(serializers.Serializer):
    id = serializers.IntegerField()
    event = serializers.CharField()
    created_at = serializers.DateTimeField()
    status = serializers.ChoiceField(Delivery.Status.choices)
    attempts = serializers.IntegerField()
    outcome = serializers.CharField(allow_blank=True)


class DeliveryFilterSerializer(serializers.Serializer):
    status = serializers.ChoiceField(Delivery.Status.choices, required=False)


class SiteAdminsView(View):
    def project(self, slug: str) -> Project:
        require_site_admin(self.user)
        return access_project(self.user, slug)

    def webhook(self, slug: str, webhook_id: int) -> Webhook:
        return get_object_or_404(self.project(slug).webhooks, pk=webhook_id)


class WebhooksView(SiteAdminsView):
    @extend_schema(responses=WebhookSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        return Response(WebhookSerializer(self.project(slug).webhooks.order_by("id"), many=True).data)

    @extend_schema(request=WebhookSerializer, responses={201: NewWebhookSerializer})
    def post(self, request: Request, slug: str) -> Response:
        webhook = webhooks.add(self.project(slug), user=self.user, **self.body(WebhookSerializer))
        return Response(NewWebhookSerializer(webhook).data, status=201)


class WebhookView(SiteAdminsView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, webhook_id: int) -> Response:
        webhooks.remove(self.webhook(slug, webhook_id), self.user)
        return Response(status=204)


class DeliveriesView(SiteAdminsView):
    @extend_schema(parameters=[DeliveryFilterSerializer], responses=DeliverySerializer(many=True))
    def get(self, request: Request, slug: str, webhook_id: int) -> Response:
        """The newest 100 messages."""
        log = self.webhook(slug, webhook_id).deliveries.filter(**self.query(DeliveryFilterSerializer))
        return Response(DeliverySerializer(log.order_by("-id")[:LISTED_DELIVERIES], many=True).data)

    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, slug: str, webhook_id: int) -> Response:
        """Queue a message of the type `test`."""
        webhooks.send_test(self.webhook(slug, webhook_id))
        return Response(status=204)


class RetryView(SiteAdminsView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, slug: str, webhook_id: int) -> Response:
        """Send again the messages whose every attempt failed."""
        webhooks.send_again(self.webhook(slug, webhook_id))
        return Response(status=204)
