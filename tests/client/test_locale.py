import io
import sys

from memory_app.client.main import main


def test_a_note_is_printed_whole_under_a_latin_1_locale(connected, server, monkeypatch):
    server.moments["start"] = {"text": "# Team memory: shop\n- [n-aaaaaaaa] Prices are in €.\n"}
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding="latin-1"))
    assert main(["pull"]) == 0
    sys.stdout.flush()
    assert "Prices are in €." in sys.stdout.buffer.getvalue().decode()
