from django.urls import path

from review.insights.views import insights

urlpatterns = [path("p/<slug:slug>/insights/", insights, name="insights")]
