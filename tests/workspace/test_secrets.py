import pytest

from roundtable_tui.workspace.secrets import contains_secret, keys_in_environment, mask_secrets

KEY_BODY = "a1B2c3D4" * 5
PRIVATE_KEY_START = "-----BEGIN RSA " + f"PRIVATE KEY-----\n{KEY_BODY}"


def test_keys_are_redacted_by_value_and_by_shape():
    message = "bad key hunter2, sk-abcdefghijklmnop1234 and https://x/y?key=abc&z=1"
    assert mask_secrets(message, ["hunter2"]) == (
        "bad key [redacted], [redacted] and https://x/y?key=[redacted]&z=1"
    )


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        *(("use {} here", prefix + KEY_BODY) for prefix in ("sk-", "github_pat_", "xoxb-")),
        ("id {}.", "AKIA" + "A1" * 8),
        ("password: '{}'", KEY_BODY),
        ("postgres://app:{}@db/orders", KEY_BODY),
        ("token=Bearer {}", f"sk-{KEY_BODY}"),
        ("key:\n{}\nnext", f"{PRIVATE_KEY_START}\nAb==\n-----END RSA PRIVATE KEY-----"),
        ("key:\n{}\nIt was cut short.", PRIVATE_KEY_START),
    ],
)
def test_a_secret_that_withholds_a_file_is_also_masked_where_it_stands(template, secret):
    assert contains_secret(template.format(secret))
    assert mask_secrets(template.format(secret)) == template.format("[redacted]")


@pytest.mark.parametrize("text", ["Bearer authentication", "sk-proj-************abcd", "?key=$KEY"])
def test_a_possible_secret_is_masked_but_does_not_withhold_a_file(text):
    assert "[redacted]" in mask_secrets(text)
    assert not contains_secret(text)


def test_long_identifiers_are_not_masked():
    text = "npm_config_registry_mirror_url and hf_hub_download_timeout_seconds"
    assert mask_secrets(text) == text


def test_keys_in_the_environment_are_found_by_name_unless_they_are_placeholders(monkeypatch):
    monkeypatch.setenv("LAB_API_KEY", f" {KEY_BODY}\n")
    monkeypatch.setenv("LOCAL_KEY", "ollama")
    monkeypatch.setenv("MONKEY", "a long name")
    assert keys_in_environment() == [KEY_BODY]
