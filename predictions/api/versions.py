from collections.abc import Callable
from functools import cached_property
from typing import Any

from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from predictions.models.versions import CreepComparison, ModelDecision, ModelVersion
from predictions.services import versions
from predictions.topics import all_topics
from specimens.models.jobs import Job
from specimens.web.api import ReadOnlyViewSet, get_action, post_action
from specimens.web.filters import require_known


class ModelVersionSerializer(serializers.ModelSerializer):
    in_use = serializers.SerializerMethodField()

    class Meta:
        model = ModelVersion
        fields = [
            *("id", "topic", "number", "in_use", "pinned", "withdrawn", "fault", "trained_at", "rebuilt_at"),
            *("erased", "data_version", "settings", "libraries", "summary", "scores"),
        ]

    @cached_property
    def _current_ids(self) -> dict[str, int]:
        return ModelVersion.current_ids(all_topics())

    def get_in_use(self, version: ModelVersion) -> bool:
        return version.pk == self._current_ids.get(version.topic)


class ModelDecisionSerializer(serializers.ModelSerializer):
    class Meta:
        model = ModelDecision
        fields = ["id", "topic", "kind", "number", "settings", "trials", "made_at", "made_by"]


class CreepComparisonSerializer(serializers.ModelSerializer):
    class Meta:
        model = CreepComparison
        fields = ["id", "made_at", "data_version", "settings", "scores", "in_sample", "best_settings"]


class ModelJobSerializer(serializers.ModelSerializer):
    state = serializers.CharField(help_text="waiting, running, done, failed or cancelled.")

    class Meta:
        model = Job
        fields = ["id", "kind", "state", "progress", "message", "error"]


class ModelWorkSerializer(serializers.Serializer):
    topic = serializers.CharField(help_text="Such as creep.")
    work = serializers.CharField(help_text="retrain; for creep also search or compare.")

    def validate_topic(self, name: str) -> str:
        if name not in all_topics():
            raise serializers.ValidationError(f"Choose one of: {', '.join(all_topics())}.")
        return name


class ModelVersionViewSet(ReadOnlyViewSet):
    queryset = ModelVersion.objects.order_by("-pk")
    serializer_class = ModelVersionSerializer
    filterset_fields = ["topic", "number", "pinned"]

    @post_action(None)
    def pin(self, request: Request, pk: Any) -> Response:
        return self._run_action(versions.pin)

    @post_action(None)
    def unpin(self, request: Request, pk: Any) -> Response:
        return self._run_action(versions.unpin)

    @post_action(None, url_path="roll-back")
    def roll_back(self, request: Request, pk: Any) -> Response:
        return self._run_action(versions.roll_back)

    @post_action(None, {202: ModelVersionSerializer})
    def rebuild(self, request: Request, pk: Any) -> Response:
        return self._run_action(versions.rebuild, status.HTTP_202_ACCEPTED)

    @post_action(ModelWorkSerializer, {202: ModelJobSerializer}, detail=False)
    def start(self, request: Any) -> Response:
        data = self.validated(ModelWorkSerializer)
        job = versions.start(user=request.user, topic=all_topics()[data["topic"]], work=data["work"])
        return Response(ModelJobSerializer(job).data, status.HTTP_202_ACCEPTED)

    @get_action(ModelJobSerializer(many=True), detail=False, pagination_class=None, filter_backends=[])
    def jobs(self, request: Request) -> Response:
        """The trainings and the like that are under way, and those that have failed."""
        require_known(request.query_params, set())
        jobs = [job for topic in all_topics().values() for job in versions.jobs_of(topic)]
        return Response(ModelJobSerializer(jobs, many=True).data)

    def _run_action(self, act: Callable[..., None], code: int = status.HTTP_200_OK) -> Response:
        act(user=self.request.user, version=self.get_object())
        return Response(self.get_serializer(self.get_object()).data, code)


class ModelDecisionViewSet(ReadOnlyViewSet):
    queryset = ModelDecision.objects.order_by("-pk")
    serializer_class = ModelDecisionSerializer
    filterset_fields = ["topic"]


class CreepComparisonViewSet(ReadOnlyViewSet):
    queryset = CreepComparison.objects.order_by("-pk")
    serializer_class = CreepComparisonSerializer
