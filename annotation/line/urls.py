from django.urls import path

from annotation.line.api import inspection, report, settings, station, station_files, webhooks

urlpatterns = [
    path("projects/<slug:slug>/inspect/", inspection.InspectView.as_view()),
    path("projects/<slug:slug>/inspect/to-labeling/", inspection.ToLabelingView.as_view()),
    path("projects/<slug:slug>/inspect/gauge/", inspection.GaugeView.as_view()),
    path("projects/<slug:slug>/models/<id:number>/station-file/", station_files.StationFileView.as_view()),
    path("projects/<slug:slug>/line/", report.ReportView.as_view()),
    path("projects/<slug:slug>/line/inspections/", report.InspectionsView.as_view()),
    path("projects/<slug:slug>/line/inspections/csv/", report.InspectionsCsvView.as_view()),
    path("projects/<slug:slug>/line/cell/", report.CellView.as_view()),
    path("projects/<slug:slug>/line/alerts/<id:alert_id>/", report.AlertView.as_view()),
    path("projects/<slug:slug>/line/settings/", settings.LineSettingsView.as_view()),
    path("projects/<slug:slug>/line/model/", settings.PublicationView.as_view()),
    path("projects/<slug:slug>/stations/", settings.StationsView.as_view()),
    path("projects/<slug:slug>/stations/<id:station_id>/", settings.StationView.as_view()),
    path("projects/<slug:slug>/products/", settings.ProductsView.as_view()),
    path("projects/<slug:slug>/products/<id:product_id>/", settings.ProductView.as_view()),
    path("projects/<slug:slug>/webhooks/", webhooks.WebhooksView.as_view()),
    path("projects/<slug:slug>/webhooks/<id:webhook_id>/", webhooks.WebhookView.as_view()),
    path("projects/<slug:slug>/webhooks/<id:webhook_id>/deliveries/", webhooks.DeliveriesView.as_view()),
    path("projects/<slug:slug>/webhooks/<id:webhook_id>/retry/", webhooks.RetryView.as_view()),
    path("station/", station.SetupView.as_view()),
    path("station/model/", station.ModelView.as_view()),
    path("station/results/", station.ResultsView.as_view()),
    path("station/results/<uuid:result_id>/frame/", station.FrameView.as_view()),
]
