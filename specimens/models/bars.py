from dataclasses import fields

from django.db import models

from specimens.access import Access, Role
from specimens.models.base import Record, Size
from specimens.models.instruments import Instrument
from specimens.standards.hopkinson.bar import Bar, ShotError
from specimens.validators import as_validation_error


class BarSetup(Record):
    """The constants that turn a Hopkinson bar's trace into strain and energy. Each result keeps a copy."""

    access = Access(None, read=Role.TECHNICIAN)

    instrument = models.OneToOneField(
        Instrument,
        models.CASCADE,
        related_name="bar_setup",
        limit_choices_to={"kind": Instrument.Kind.HOPKINSON_BAR},
    )
    diameter_mm = Size("bars' diameter (mm)")
    modulus_gpa = Size("bars' modulus (GPa)")
    density_kg_m3 = Size("bars' density (kg/m³)")
    incident_gauge_mm = Size("incident gauge to specimen (mm)")
    transmitted_gauge_mm = Size("specimen to transmitted gauge (mm)")
    strain_per_unit = Size("strain per unit", help_text="Of the trace's values, such as strain per volt.")

    class Meta:
        verbose_name = "bar set-up"

    def __str__(self) -> str:
        return f"Set-up of {self.instrument}"

    def get_absolute_url(self) -> str:
        return self.instrument.get_absolute_url()

    @property
    def constants(self) -> dict[str, float]:
        return {field.name: getattr(self, field.name) for field in fields(Bar)}

    def clean(self) -> None:
        if None not in self.constants.values():
            with as_validation_error(ShotError):
                Bar(**self.constants)
