import os
from threading import Thread

from django.core.wsgi import get_wsgi_application

from labsys.chart_library import bundle

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "labsys.settings")
application = get_wsgi_application()

# Ready before the first chart is asked for.
Thread(target=bundle, daemon=True).start()
