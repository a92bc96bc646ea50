"""One page of an admin list: its order, its rows and their cells."""

from collections.abc import Callable, Iterator
from html import escape
from typing import Any

from django.contrib.admin.options import IncorrectLookupParameters
from django.contrib.admin.templatetags.admin_list import result_headers, results
from django.contrib.admin.utils import display_for_field, display_for_value
from django.contrib.admin.views.main import ChangeList
from django.core.paginator import InvalidPage, Paginator
from django.db.models import DateTimeField
from django.utils.safestring import SafeString, mark_safe

from specimens.formatting import NO_VALUE, moment
from specimens.models.text_keys import key_path


class RecordChangeList(ChangeList):
    """Sorts a text by its key. It sorts and slices ids alone, and then loads the rows of that one page."""

    model_admin: Any

    def get_ordering_field(self, field_name: Any) -> Any:
        path = super().get_ordering_field(field_name)
        return (isinstance(path, str) and key_path(self.model, path)) or path

    def get_results(self, request: Any) -> None:
        self.result_count = self.queryset.count()
        is_narrowed = self.query or self.get_filters_params()
        self.full_result_count = None if is_narrowed else self.result_count
        self.show_full_result_count = self.show_admin_actions = False
        self.can_show_all = self.result_count <= self.list_max_show_all
        self.multi_page = self.result_count > self.list_per_page
        self.paginator = Paginator(range(self.result_count), self.list_per_page)
        places = self._places()
        ids = self.ids_between(places.start, places.stop) if places else []
        self.result_list = self.model_admin.get_rows(request, ids) if ids else []

    def _places(self) -> Any:
        """Return the range of the rows on this page, counted from 0."""
        if not self.multi_page or (self.show_all and self.can_show_all):
            return range(self.result_count)
        try:
            return self.paginator.page(self.page_num).object_list
        except InvalidPage:
            raise IncorrectLookupParameters from None

    def ids_between(self, start: int, stop: int) -> list[Any]:
        return list(self.queryset.values_list("pk", flat=True)[start:stop])

    def headers(self) -> list[dict[str, Any]]:
        return list(result_headers(self))

    def body(self) -> SafeString:
        """The table's rows. Django's own cells, which can link to the edit form, are slow."""
        rows = self._cells() if self.list_display_links is None else results(self)
        return mark_safe("".join([f"<tr>{''.join(cells)}</tr>\n" for cells in rows]))

    def _cells(self) -> Iterator[list[str]]:
        columns = [self._column(str(name)) for name in self.list_display]
        for row in self.result_list:
            yield [f'<td class="{css}">{as_html(cell(row)) or NO_VALUE}</td>' for css, cell in columns]

    def _column(self, name: str) -> tuple[str, Callable[[Any], Any]]:
        """Return the CSS classes and the cell function of a method of the admin, or of a model's field."""
        if callable(method := getattr(self.model_admin, name, None)):
            return f"field-{name}", method
        field: Any = self.opts.get_field(name)
        if isinstance(field, DateTimeField):
            return f"field-{name} nowrap", lambda record: (when := getattr(record, name)) and moment(when)
        css = f"field-{name}" + " nowrap" * field.is_relation
        return css, lambda record: display_for_field(getattr(record, name), field, NO_VALUE)


def as_html(value: Any) -> str:
    """Show a value as the admin does. For a text, this is quicker than `conditional_escape`."""
    text = value if isinstance(value, str) else display_for_value(value, "")
    return text if isinstance(text, SafeString) else escape(text)
