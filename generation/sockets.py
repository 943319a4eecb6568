from generation.core.jobs import consumers as jobs
from generation.gallery import consumers as gallery
from generation.practice import consumers as practice

websocket_urlpatterns = [*jobs.websocket_urlpatterns, *practice.websocket_urlpatterns, *gallery.websocket_urlpatterns]
