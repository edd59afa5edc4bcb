"""Text in each encoding, and the place of the trusted files."""

import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from selfplay.storage import trust_list
from selfplay.storage.files import decode
from selfplay.storage.notices import Notices
from selfplay.storage.streams import text_blocks, text_lines

MARKED = [("utf-8", b""), ("utf-8", codecs.BOM_UTF8), ("utf-16-le", codecs.BOM_UTF16_LE)]
MARKED += [("utf-16-be", codecs.BOM_UTF16_BE), ("utf-32-le", codecs.BOM_UTF32_LE), ("utf-32-be", codecs.BOM_UTF32_BE)]


@given(st.text("ab{}#é½–€♘😀\n", min_size=1, max_size=6), st.sampled_from(MARKED))
def test_even_the_shortest_unicode_text_is_read_exactly(text, form):
    assert decode(form[1] + text.encode(form[0])) == text


@given(st.text("ab ~{é½ö", max_size=6), st.sampled_from(["cp1252", "utf-16-le", "utf-16-be"]))
def test_western_text_needs_no_mark(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_windows_punctuation_is_not_taken_for_control_characters():
    assert decode(b"# \x93Gr\xf6\xdfe\x94 \x96 \x80\r\n") == "# “Größe” – €\n"


@pytest.mark.parametrize(("encoding", "mark"), [*MARKED, ("cp1252", b""), ("utf-16-le", b""), ("utf-16-be", b"")])
def test_a_stream_of_several_blocks_gives_the_same_lines(tmp_path, encoding, mark):
    lines = ["plain " * 100] * 1800 + ["½-½ é"]
    (tmp_path / "text").write_bytes(mark + "\r\n".join(lines).encode(encoding))
    assert [line for _, line in text_lines(text_blocks(tmp_path / "text", Notices()))] == [s.strip() for s in lines]


@pytest.mark.parametrize(("variable", "folder"), [("HOME", ".config/selfplay"), ("XDG_CONFIG_HOME", "selfplay")])
def test_the_trust_list_is_where_the_first_release_kept_it(tmp_path, monkeypatch, variable, folder):
    for name in ("SELFPLAY_TRUST_DIR", "XDG_CONFIG_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv(variable, str(tmp_path))
    (tmp_path / folder / "trusted").mkdir(parents=True)
    (tmp_path / folder / "trusted/abc.json").write_text('{"format": "selfplay-trust", "version": 1, "path": "f.py"}')
    assert trust_list.place_of("abc") == "f.py"
