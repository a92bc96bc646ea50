from django.apps import AppConfig
from django.db.models.signals import post_migrate
from simple_history.signals import post_create_historical_record


class PredictionsConfig(AppConfig):
    name = "predictions"

    def ready(self) -> None:
        from predictions.services import opting_out
        from specimens.models.projects import Project

        post_create_historical_record.connect(opting_out.on_project_saved, Project.history.model)
        post_migrate.connect(opting_out.after_upgrade, self)
