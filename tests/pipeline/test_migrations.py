from importlib import import_module

from django.apps import apps

from memory_app.capture.models import Session
from memory_app.pipeline.models import ModelCall

migration = import_module("memory_app.pipeline.migrations.0002_model_choice_and_failures")


def test_sessions_from_before_a_models_first_answer_can_be_read_again(say):
    call = {"purpose": "distill", "model": "m", "input_tokens": 1, "output_tokens": 1}
    ModelCall.objects.create(**call, error="No key")
    earlier = say("Prices are whole cents.")
    ModelCall.objects.create(**call)
    say("Logs are JSON lines.")
    Session.objects.update(read_without_model=False)
    migration.describe_the_past(apps, None)
    assert list(Session.objects.filter(read_without_model=True)) == [earlier]
