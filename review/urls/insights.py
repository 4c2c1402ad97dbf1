from django.urls import path

from review.views.insights import insights

urlpatterns = [path("p/<slug:slug>/insights/", insights, name="insights")]
