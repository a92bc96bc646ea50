from django.db import models
from django.db.models import Q
from django.db.models.functions import Coalesce

from specimens.access import Access
from specimens.models.limits import BaseSpecification
from specimens.models.materials import Material
from specimens.models.mixes import MixDesign
from specimens.models.projects import Project
from specimens.models.properties import Property
from specimens.models.samples import require_own_product


class ProjectSpecification(BaseSpecification):
    """Limits that are given once for a project, or for one of its mixes or materials. Sets inherit them."""

    access = Access("project")

    project = models.ForeignKey(Project, models.PROTECT, related_name="specifications")
    mix = models.ForeignKey(
        MixDesign,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        verbose_name="only for the mix",
        help_text="Its later revisions inherit the limits too.",
    )
    material = models.ForeignKey(
        Material,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        verbose_name="only for the material",
        help_text="Leave both empty for all that is tested in the project.",
    )
    property = models.ForeignKey(Property, models.PROTECT, related_name="project_specifications")

    class Meta:
        ordering = ["property_id", "age_days", "pk"]
        verbose_name = "project limit"
        constraints = [
            models.CheckConstraint(
                condition=Q(mix=None) | Q(material=None),
                name="limit_is_for_mix_or_material",
                violation_error_message="Choose a mix or a material, not both.",
            ),
            models.UniqueConstraint(
                "project",
                "property",
                *(Coalesce(name, 0, output_field=models.BigIntegerField()) for name in ("mix", "material")),
                Coalesce("age_days", 0.0, output_field=models.FloatField()),
                name="project_limit_once",
                violation_error_message="The project has such limits already. Change those.",
            ),
        ]

    def __str__(self) -> str:
        return f"Limits of {self.mix or self.material or self.project.code}: {self.property}"

    def clean(self) -> None:
        super().clean()
        require_own_product(self)

    def affected_specimens(self) -> Q:
        return Q(project=self.project_id)
