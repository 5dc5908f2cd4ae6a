import asyncio
import gzip
import itertools
import socket
import sys
import threading
from io import BytesIO
from ipaddress import ip_network

import pytest
from reportlab.pdfgen.canvas import Canvas

from tests.support.web import page, running_site
from thinkmate_core.domain.text.catalogue import catalogue
from thinkmate_core.errors import Unreadable
from thinkmate_core.outside.links.reading import read_page

OURS = [ip_network("127.0.0.1/32")]


def read(url, allowed=OURS, secs=60):
    return asyncio.run(read_page([url], allowed, secs, 1000, asyncio.Lock()))


def cause(*args, **options):
    with pytest.raises(Unreadable) as raised:
        read(*args, **options)
    assert f"link_{raised.value.cause}" in catalogue()
    return raised.value.cause


def test_loopback_is_refused_however_it_is_spelt_and_at_a_redirect(site):
    site.serving("/")
    for host in ("127.0.0.1", "localhost", "[::ffff:127.0.0.1]"):
        assert cause(f"http://{host}:{site.server.port}/", []) == "private"
    for host in ("2130706433", "127.1"):
        assert cause(f"http://{host}:{site.server.port}/", []) in ("private", "not_web")
    assert site.asked == []

    with running_site("::1" if sys.platform == "darwin" else "127.0.0.2") as inner:
        assert cause(site.serving("/out", b"", 302, Location=inner.serving("/"))) == "private"
    assert inner.asked == []


def test_a_proxy_in_the_environment_is_not_used(site, monkeypatch):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.setenv(name, "")
    with running_site() as proxy:
        for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy.url)
        assert cause(f"{site.url}/missing") == "gone"
    assert (site.asked, proxy.asked) == (["/missing"], [])


def test_each_failure_has_its_cause(site):
    bomb = gzip.compress(bytes(2**26), 1)
    urls = {
        site.serving("/loop", b"", 302, Location="/loop"): "redirects",
        site.serving("/app", b"", 302, Location="mailto:nobody"): "not_web",
        site.serving("/members", status=403): "forbidden",
        site.serving("/ill", status=503): "failing",
        site.serving("/film", content_type="video/mp4"): "unknown",
        site.serving("/bomb", bomb, Content_Encoding="gzip"): "too_large",
        site.serving("/mangled", Content_Encoding="gzip"): "failing",
        site.serving("/endless", itertools.repeat(b"x" * 65536)): "too_large",
        site.serving("/blank", b"<html><body><script>app()</script></body></html>"): "empty",
    }
    assert {url: cause(url) for url in urls} == urls
    assert site.asked.count("/loop") == 6

    with socket.socket() as ours_and_deaf:
        ours_and_deaf.bind(("127.0.0.1", 0))
        assert cause(f"http://127.0.0.1:{ours_and_deaf.getsockname()[1]}/") == "unreachable"
    never = threading.Event()
    assert cause(site.serving("/stuck", iter(never.wait, True)), secs=0.2) == "too_slow"
    never.set()


def test_a_page_is_read_in_the_encoding_that_it_declares(site):
    text = "Паром стоит 4 евро."
    declared = page(text, '<meta charset="koi8-r">', "koi8-r")
    in_header = page(text, encoding="cp1251")
    for url in (
        site.serving("/meta", declared),
        site.serving("/header", in_header, content_type="text/html; charset=windows-1251"),
        site.serving("/nonsense", page(text), content_type="text/html; charset=utf8mb4"),
    ):
        assert text in read(url).text


def test_a_pdf_or_plain_text_is_read_whatever_it_is_said_to_be(site):
    file = BytesIO()
    pdf = Canvas(file)
    for line in ("Timetable", "Last boat at 19:30"):
        pdf.drawString(70, 700, line)
        pdf.showPage()
    pdf.save()
    url = site.serving("/get", b"", 301, Location=site.serving("/file", file.getvalue()))
    assert read(url).text == "[page 1]\nTimetable\n\n[page 2]\nLast boat at 19:30"
    assert read(site.serving("/bare", b"Back on Monday")).text == "Back on Monday"
