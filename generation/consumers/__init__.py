from generation.consumers import jobs, practice

websocket_urlpatterns = [*jobs.websocket_urlpatterns, *practice.websocket_urlpatterns]
