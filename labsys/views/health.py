from http import HTTPStatus

from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from specimens.jobqueue import health


@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    """Answer 200 while readings can be logged. A stalled queue only delays forecasts, so it is `degraded`."""
    try:
        queues = {queue.queue: "stalled" if queue.stalled else "ok" for queue in health.of_queues()}
    except Error:
        return JsonResponse({"status": "no database"}, status=HTTPStatus.SERVICE_UNAVAILABLE)
    return JsonResponse({"status": "degraded" if "stalled" in queues.values() else "ok", "queues": queues})
