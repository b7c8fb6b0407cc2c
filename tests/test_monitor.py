"""Event files as TensorBoard reads them, and metrics as Prometheus's client parses them."""

import base64
import contextlib
import http.client
import subprocess

import pytest
from prometheus_client.parser import text_string_to_metric_families
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator


@pytest.fixture
def fixture(bin_dir):
    return bin_dir.parent / "tests" / "monitor_fixture"


def write_events(fixture, folder, length, first, last):
    return int(subprocess.check_output([fixture, folder, str(length), str(first), str(last)]))


def curve(folder, name):
    events = EventAccumulator(str(folder), purge_orphaned_data=False).Reload()
    return [(point.step, point.value) for point in events.Scalars(name)]


def test_tensorboard_reads_every_point(fixture, tmp_path):
    write_events(fixture, tmp_path, 0, 0, 3)
    assert curve(tmp_path, "loss/il") == [(0, 0), (1, 0.25), (2, 0.5), (3, 0.75)]
    assert curve(tmp_path, "cosine") == [(0, 0), (1, -1), (2, -2), (3, -3)]


def test_a_resume_drops_what_followed_the_saved_length(fixture, tmp_path):
    saved = write_events(fixture, tmp_path, 0, 1, 2)
    write_events(fixture, tmp_path, saved, 3, 9)
    with next(tmp_path.iterdir()).open("ab") as file:
        file.write(b"half a record")
    write_events(fixture, tmp_path, saved, 3, 4)
    assert [step for step, _ in curve(tmp_path, "cosine")] == [1, 2, 3, 4]


def test_a_file_that_lost_its_end_starts_afresh(fixture, tmp_path):
    saved = write_events(fixture, tmp_path, 0, 1, 2)
    write_events(fixture, tmp_path, saved + 1, 3, 3)
    assert curve(tmp_path, "cosine") == [(3, -3)]


@contextlib.contextmanager
def serving(fixture, *flags):
    with subprocess.Popen([fixture, *flags], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as run:
        yield int(run.stdout.readline())
    assert run.returncode == 0


def scrape(port, password=None):
    headers = {}
    if password is not None:
        headers["Authorization"] = "Basic " + base64.b64encode(f"me:{password}".encode()).decode()
    with contextlib.closing(http.client.HTTPConnection("127.0.0.1", port, timeout=10)) as client:
        client.request("GET", "/metrics", headers=headers)
        response = client.getresponse()
        return response.status, response.read().decode()


def refusal(fixture, *flags):
    run = subprocess.run([fixture, *flags], input="", capture_output=True, text=True)
    assert run.returncode == 1 and run.stderr.count("\n") == 1
    return run.stderr


def test_metrics_are_off_by_default(fixture):
    with serving(fixture) as port:
        assert port == 0


def test_counters_and_gauges_are_served(fixture):
    with serving(fixture, "--metrics_listen=127.0.0.1:0") as port:
        status, text = scrape(port)
        assert "in use" in refusal(fixture, f"--metrics_listen=127.0.0.1:{port}")
    assert status == 200
    served = {
        sample.name: (family.type, sample.value)
        for family in text_string_to_metric_families(text)
        for sample in family.samples
    }
    assert served["kstep_units_total"] == ("counter", 7)
    assert served["kstep_accuracy"] == ("gauge", 0.5)


def test_a_token_is_demanded(fixture, tmp_path):
    assert "--metrics_token_file" in refusal(fixture, "--metrics_listen=0.0.0.0:0")
    token = tmp_path / "token"
    flags = ["--metrics_listen=127.0.0.1:0", f"--metrics_token_file={token}"]
    token.write_text("\n")
    assert "a token is one line" in refusal(fixture, *flags)
    token.write_text("sesame\r\n", encoding="utf-8-sig")
    with serving(fixture, *flags) as port:
        statuses = [scrape(port, password)[0] for password in (None, "", "sesam", "sesame")]
    assert statuses == [401, 401, 401, 200]
