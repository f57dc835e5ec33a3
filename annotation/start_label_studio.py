"""Label Studio's command, with the settings that have no variable. This runs in the server's environment."""

import hashlib
import os
import sys
from pathlib import Path

from django.conf import settings
from django.http import JsonResponse
from label_studio import server

_LOCAL_ONLY = "default-src 'self' 'unsafe-inline' 'unsafe-eval' data: blob:"


def stay_local(respond):
    """Keep the server from fetching its tips from GitHub, and its pages from calling any other host."""

    def answer(request):
        tips = request.path.startswith("/heidi-tips")
        response = JsonResponse({}, status=404) if tips else respond(request)
        response.headers.setdefault("Content-Security-Policy", _LOCAL_ONLY)
        return response

    return answer


def add_script(respond):
    """Put form.js into each page, ahead of Label Studio's own scripts."""
    script = b"<script>" + Path(__file__).with_name("form.js").read_bytes() + b"</script></head>"

    def answer(request):
        response = respond(request)
        if not response.streaming and response.headers.get("Content-Type", "").startswith("text/html"):
            response.content = response.content.replace(b"</head>", script, 1)
        return response

    return answer


if __name__ == "__main__":
    sys.path.insert(0, server.LS_PATH)
    os.environ["DJANGO_SETTINGS_MODULE"] = "label_studio.core.settings.label_studio"
    settings.MIDDLEWARE.insert(0, "__main__.stay_local")
    settings.MIDDLEWARE.append("__main__.add_script")
    # Browsers share cookies between the ports of a host, so one login would end another.
    settings.SESSION_COOKIE_NAME = (
        "session-" + hashlib.sha256(os.fsencode(settings.BASE_DATA_DIR)).hexdigest()[:8]
    )
    # A label that is submitted during an import waits for it. By default it fails as "database is locked".
    settings.DATABASES["default"]["OPTIONS"].update(timeout=120, transaction_mode="IMMEDIATE")
    server.main()
