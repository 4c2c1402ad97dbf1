from django.urls import path

from review.organisation import views

urlpatterns = [
    path("organisation/", views.overview, name="organisation"),
    path("organisation/keepers/", views.add_keeper, name="add-keeper"),
]
