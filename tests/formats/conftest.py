import pytest

from eyewall.formats.tracks import read_tracks
from eyewall.settings.tracks import TracksSettings


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a file, and give its path."""

    def write(content, name="input.txt", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode(encoding) if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(scope="session")
def read():
    return lambda *paths, **options: read_tracks(TracksSettings(tracks=paths, **options))
