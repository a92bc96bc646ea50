from typing import Any

from django.core.exceptions import ValidationError
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers, status
from rest_framework.decorators import action
from rest_framework.response import Response

from specimens.forms.mixes import BatchForm
from specimens.models.materials import Material
from specimens.models.mixes import MixComponent, MixDesign
from specimens.models.projects import Project
from specimens.services import mixes
from specimens.standards.series import MAX_MIXES
from specimens.web.api import RecordSerializer, RecordViewSet, ScopedKeyField, StrictFloat, own_fields


class ComponentSerializer(serializers.Serializer):
    material = ScopedKeyField(queryset=Material.objects.all())
    name = serializers.CharField(source="material.name", read_only=True)
    amount = StrictFloat(min_value=0)
    basis = serializers.ChoiceField(list(MixComponent.BASES.items()))
    is_base = serializers.BooleanField(required=False, help_text="What `pct_of` is a percentage of.")
    fraction = serializers.FloatField(
        read_only=True, help_text="Its share of the whole by mass, from 0 to 1."
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        # A PATCH makes every field optional, but its components replace the stored ones.
        if missing := {"material", "amount", "basis"} - attrs.keys():
            raise serializers.ValidationError(dict.fromkeys(sorted(missing), "This field is required."))
        return attrs


class MixSerializer(RecordSerializer):
    components = serializers.ListSerializer(child=ComponentSerializer(), max_length=mixes.MAX_COMPONENTS)
    cost_per_kg = serializers.FloatField(read_only=True, allow_null=True)
    co2_kg_per_kg = serializers.FloatField(read_only=True, allow_null=True)
    density_kg_m3 = serializers.FloatField(read_only=True, allow_null=True)

    class Meta:
        model = MixDesign
        fields = [
            *(
                "name",
                "project",
                "instructions",
                "conditions",
                "revision",
                "is_batch",
                "original",
                "components",
            ),
            *("cost_per_kg", "co2_kg_per_kg", "density_kg_m3"),
        ]
        extra_kwargs = {"project": {"required": False}}

    def _store(self, record: MixDesign, values: dict[str, Any]) -> MixDesign:
        reason, given = values.pop("reason", ""), values.pop("components", None)
        components = (
            list(record.components.all()) if given is None else [MixComponent(**one) for one in given]
        )
        for name, value in values.items():
            setattr(record, name, value)
        return mixes.save(user=self.context["request"].user, mix=record, components=components, reason=reason)


class LevelsSerializer(serializers.Serializer):
    material = ScopedKeyField(queryset=Material.objects.all())
    amounts = serializers.ListField(child=StrictFloat(min_value=0), min_length=1, max_length=MAX_MIXES)
    basis = serializers.ChoiceField(list(MixComponent.BASES.items()))
    is_base = serializers.BooleanField(default=False)


class SeriesSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=200)
    project = ScopedKeyField(queryset=Project.objects.all(), allow_null=True, default=None)
    instructions = serializers.CharField(max_length=2000, allow_blank=True, default="")
    components = serializers.ListSerializer(child=LevelsSerializer(), max_length=mixes.MAX_COMPONENTS)


class WeighingSerializer(serializers.Serializer):
    material = serializers.IntegerField()
    name = serializers.CharField()
    mass = serializers.FloatField(help_text="In the unit of the mass asked for.")


class MixViewSet(RecordViewSet):
    queryset = MixDesign.objects.with_recipes().order_by("name_key", "revision", "pk")
    serializer_class = MixSerializer
    filterset_fields = ["name", "original"]

    @extend_schema(responses={200: MixSerializer, 201: MixSerializer})
    def partial_update(self, request: Any, *args: Any, **kwargs: Any) -> Response:
        """Changing the recipe of a mix that has been cast answers 201, with the new revision."""
        answer = super().partial_update(request, *args, **kwargs)
        if answer.data["id"] != int(kwargs["pk"]):
            answer.status_code = status.HTTP_201_CREATED
        return answer

    @extend_schema(request=SeriesSerializer, responses={201: MixSerializer(many=True)}, filters=False)
    @action(detail=False, methods=["post"], pagination_class=None)
    def series(self, request: Any) -> Response:
        """Make a mix for every combination of the amounts."""
        data = self.validated(SeriesSerializer)
        components, levels = [], {}
        for given in data.pop("components"):
            amounts = given.pop("amounts")
            components.append(MixComponent(amount=amounts[0], **given))
            if len(amounts) > 1:
                levels[given["material"]] = amounts
        made = mixes.save_series(
            user=request.user, mix=MixDesign(**data), components=components, levels=levels
        )
        return Response(self.get_serializer(made, many=True).data, status.HTTP_201_CREATED)

    @extend_schema(
        parameters=[
            OpenApiParameter("mass", float, required=True),
            OpenApiParameter(
                "of", int, description="The material that has this mass, if not the whole batch."
            ),
        ],
        responses=WeighingSerializer(many=True),
        filters=False,
    )
    @action(detail=True, pagination_class=None)
    def batch(self, request: Any, pk: Any) -> Response:
        """What to weigh out for a batch."""
        mix = self.get_object()
        form = BatchForm(request.query_params, mix=mix)
        if not form.is_valid():
            raise ValidationError(form.errors.as_data())
        rows = mixes.batch(mix, form.cleaned_data["mass"], form.cleaned_data["of"])
        return Response(
            [{"material": one.material_id, "name": one.material.name, "mass": mass} for one, mass in rows]
        )


class MaterialSerializer(RecordSerializer):
    class Meta:
        model = Material
        fields = own_fields(Material)


class MaterialViewSet(RecordViewSet):
    queryset = Material.objects.order_by("name_key", "pk")
    serializer_class = MaterialSerializer
    filterset_fields = ["name", "family"]
