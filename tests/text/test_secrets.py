import pytest
from hypothesis import given
from hypothesis import strategies as st

from keepsay._text.secrets import field_type, find_secrets, mask_secrets, placeholder

RANDOM = "q7Lm2Xv9Rt4Bn8Kc1Zp6Wd3Hy5Fg0JsAeUo"
PEM_BODY = f"-----BEGIN OPENSSH PRIVATE KEY-----\n{RANDOM}\n{RANDOM}=="


@pytest.mark.parametrize(
    ("template", "value"),
    [
        ("export OPENAI_API_KEY={}", f"sk-proj-{RANDOM}"),
        ("use {} for the bot.", f"ghp_{RANDOM}"),
        ("密钥是{}。", f"sk-{RANDOM}"),
        ("id {}, region eu", "AKIA" + RANDOM[:16].upper()),
        ("aws_secret_access_key = {}", f"{RANDOM}/K+x"),
        ("export ACME_KEY={} && make", RANDOM),
        ("export ACME_TOKEN='{}'", "0123456789abcdef" * 2),
        ("DB_PASSWORD={}\nDB_HOST=db", "swordfish"),
        ("PGPASSWORD={} psql", "blue_whale"),
        ('{{"client_secret": "{}", "n": 1}}', RANDOM),
        ("connect(user='a', password='{}')", "swordfish"),
        ("password: {}", "Tr0ub4dor&3"),
        ("**Password:** {}", "Tr0ub4dor&3"),
        ("Server=db;Password={};Database=app", "n0tThis"),
        ("postgresql://ana:{}@db.example.com:5432/app", "p@ssw0rd"),
        ("amqp://ana:{}@queue/app", "ab/c+d1"),
        ("redis://:{}@localhost", "swordfish"),
        ("https://example.com/v1?access_token={}&page=2", RANDOM),
        ("curl -H 'Authorization: Bearer {}' x", RANDOM),
        ("curl -s -u ana:{} https://example.com", "swordfish"),
        ("mysql --password {} app", "swordfish"),
        ("cookie {}", f"eyJ{RANDOM}.eyJ{RANDOM}.{RANDOM}"),
        ("key:\n{}\nthanks", f"{PEM_BODY}\n-----END OPENSSH PRIVATE KEY-----"),
        ("cut off: {}\nsee above", PEM_BODY),
        ("My password is {}.", "hunter2"),
        ("My password is {}.", "swordfish"),
        ("The wifi password is {}, by the way", "Blue-Heron-42!"),
        ("The password for the staging database is {} and it expires soon", "x9$Lq2vv"),
        ('The password is "{}".', "open sesame"),
        ("I changed my password to {} today", "Wint3r2026"),
        ("My passphrase is {}.", "correct horse battery staple"),
        ("log in as ana with password {} please", "hunter2"),
        ("My API key is {}", RANDOM),
        ("the password is {}", "swordfish"),
        ("User: ana\nPassword: {}\n", "swordfish"),
        ("my wifi password is {} and the network is Home", "sunflower"),
        ("My password is {}", "my_dog_Rex"),
        ("My password is '{}'", "the blue door"),
        ("My secret key is {}", "12345678901234567890"),
        ("wifi pw: {}", "hunter22"),
        ("use this key: {}", RANDOM),
        ("mysql -u root -p{} app", "S3cretPw"),
        ("The safe combination is {}.", "12-34-56"),
        ("My PIN is {}.", "4821"),
        ("/login?key=a&token=b&password={}&next=" + "x" * 200, "hunter22"),
        ("Gmail password - {}", "Tr0ub4dor&3"),
        ("{} is my password.", "Hunter22!"),
        ("The admin password was reset to {}", "Qwerty!234"),
        ("The new password will be {}", "Kiwi#2024"),
        ("Password for Jenkins: {}", "b1ueSky!"),
        ("user: bob pass: {}", "abc123XYZ"),
        ("The password for the router is {}", "correct horse battery staple"),
        ("Mi contraseña es {}", "Perro123!"),
        ("Mein Passwort ist {}.", "Hund2024x"),
        ("我的密码是{}。", "Panda2024"),
        ("the door code is {} now", "48 21 77"),
        ("DB_PASSWORD_PROD={}", "s3cr3tV4l"),
        ("DB_PASSWORD={}\nDB_HOST=db", "abc;12)?."),
        ("user: x\npassword: {}", "abc123."),
        ('os.environ["API_KEY"] = "{}"', "a8f3k2l9q0w7e5r1"),
        ('os.environ.setdefault("DB_PASS", "{}")', "marigold"),
        ('user.setPassword("{}");', "marigold"),
        ("- name: DB_PASSWORD\n  value: {}", "marigold"),
        ("<server><password>{}</password></server>", "two words"),
        ('<property name="password" value="{}"/>', "marigold"),
        ("postgres://app:{}@db/app", "p@ss#w0rd"),
        ("CREATE USER bo IDENTIFIED BY '{}';", "marigold"),
        ("Set-Cookie: sid={}; Path=/; HttpOnly", RANDOM),
        ("sshpass -p '{}' ssh pi@shed", "marigold"),
        ("smtp.login('ana@example.com', '{}')", "marigold"),
        ("try {} there", f"acme_{RANDOM}"),
        ("my password is {}", "butterfly"),
        ("Password\n{}", "Tr0ub4dor"),
        ("Mein Passwort ist {}", "sonnenblume"),
        ("мой пароль — {}", "ромашка77"),
        ("내 비밀번호는 {}입니다", "Seoul!2024"),
        ("Router: admin / {}", "Wq7#nnnb"),
        ("the bot takes {} now", RANDOM),
        ("The gate opens with {}", "2580#"),
        ("name,password\nbo,{}", "Marig0ld"),
        ('new PDO("mysql:host=db", "root", "{}");', "marigold"),
        ('mapsKey = "{}"', "a8f3k2l9q0w7e5r1"),
        ("{} is the password for the tablet", "marzipan"),
        ("银行卡密码{}", "882314"),
        ("Our password has been {} since May.", "waterlily"),
        ("The password for the form that Bo sent, if you need it, is {}.", "ostrich"),
        ("What's the wifi password? It's {}.", "snowdrop"),
        ("The file opens with the password {}.", "harmonica"),
        ("master password = {}", "crooked lantern eats pears"),
        ('psk="{}"', "kettle on the hob"),
        ("wallet seed phrase: {}", " ".join(["ribbon", "galaxy", "oyster"] * 4)),
        ("la clave del wifi es {}", "membrillo"),
        ("Пароль: {}", "ромашка"),
        ("films: bo@example.com / {}", "couchPotato88"),
        ("const pass = env.DB_PASS || '{}';", "marigold"),
        ('let password = String::from("{}");', "marigold"),
        ("Our translation key is {}", "92b7e4c1-0d6a-48f3-b5e9-7a1c3f80d264"),
        ("Your login code is {}.", "583016"),
        ("password pin key " * 50 + "password: {}", "hunter22"),
        ("My card is {}, exp 04/29", "4111 1111 1111 1111"),
    ],
)
def test_a_credential_is_found_exactly(template, value):
    text = template.format(value)
    assert [text[secret.start : secret.end] for secret in find_secrets(text)] == [value]


@pytest.mark.parametrize(
    "text",
    [
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8 fixed it",
        "request 123e4567-e89b-12d3-a456-426614174000",
        "a risk-based-approach-to-the-2024-audit and task-management-for-teams-v2",
        "I forgot my password again.",
        "boarding pass: BA2490",
        "from auth import OAuth2PasswordRequestForm",
        "admin_share = user_count*2+1",
        "ssh root@server42 and run npm i react@18.2.0 as admin",
        "The password for user bob42 was reset.",
        "Pass `next` to go on.",
        'fields = ["password", "username"]',
        "POSTGRES_PASSWORD_FILE=/run/secrets/db",
        "_TOKEN = re.compile(rf'[a-z]{8}')",
        "My password is too short.",
        "My password is expired.",
        "The password is stored in 1Password.",
        "The secret is patience.",
        "The key is consistency",
        "password = request.form['password']",
        "password: string",
        "login(password=chosen, user=name)",
        "CACHE_KEY=user_profile_v2 next_page_token=CAoQAA12345678",
        "idempotency_key: 123e4567-e89b-12d3-a456-426614174000",
        "Enter your password to unlock.",
        "I pin 2023 photos",
        "Mi contraseña es segura.",
        "First pass: 120ms, tests pass: 42",
        "What is my password?",
        "Bitwarden2 is my password manager.",
        "Password for Jenkins: ask Bo",
        "token = get_token(user1)",
        "max_tokens=2000, token: 15",
        "API_KEY=$OPENAI_API_KEY, TOKEN=<token>, api_key='your_api_key_here'",
        "postgresql://user:${DB_PASSWORD}@db/app",
        "http://localhost:8080/users/@ana",
        "ssh://git@example.com:22/repo",
        "PWD=/home/ana/src2",
        "SMTP_PASSWORD=\nSMTP_PORT=587",
        'password = password.encode("latin1") or env.str("SMTP_LOGIN")',
        "Do not pass 'self' as callback to 'finalize'",
        "def load(private_key: ed25519.Ed25519PrivateKey, password: bytes | None):",
        "secret = keypair[:32]\nself.passwd = passwd\n",
        "The pin is 1200 mm long",
        "Sign in with password authentication.",
        "The password has been changed since May.",
        'password = config.getString("smtp")',
        "git clone git@example.com:team42/app.git",
        "The Bearer authentication scheme",
        "card order 4111 1111 1111 1112",
        f"password={placeholder('a' * 20)} at postgresql://ana:{placeholder('b' * 20)}@db/app",
    ],
)
def test_hashes_ids_code_and_prose_are_left_alone(text):
    assert find_secrets(text) == []


@pytest.mark.parametrize(
    ("template", "values"),
    [
        ("I changed my password from {} to {}.", ["Tulip#21", "Dahlia#26"]),
        ("My PIN is {} and my wife's is {}.", ["1234", "9876"]),
        ("The mail password is {} and the bank one is {}", ["sunshine", "moonlight"]),
        ("Her PIN is {}, mine is {}, since 2019.", ["7712", "0458"]),
        ("backup codes:\n{}\n{}", ["1234 5678", "8765 4321"]),
    ],
)
def test_every_value_of_a_sentence_is_found(template, values):
    text = template.format(*values)
    assert [text[secret.start : secret.end] for secret in find_secrets(text)] == values


def test_a_field_is_judged_by_its_name_and_value():
    assert field_type("db_password", "swordfish") == "password"
    assert field_type("apiKey", RANDOM) == "API key"
    assert field_type("commit", RANDOM) is None
    assert field_type("token", "word") is None


PIECES = ["my ", "password", "TOKEN", " is ", "=", ": ", '"', " ", "://a:", "@db", "hunter2", f"sk-{RANDOM}", "\n"]


@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_spans_are_ordered_and_masking_leaves_no_known_format(pieces):
    text, reached = "".join(pieces) + f" sk-{RANDOM}", 0
    for secret in find_secrets(text):
        assert reached <= secret.start < secret.end
        reached = secret.end
    assert f" sk-{RANDOM}" not in mask_secrets(text)


@given(st.text(max_size=20), st.lists(st.sampled_from([*PIECES, "İ", "密码", "pin", "<", "'", "("]), max_size=12))
def test_any_text_gives_spans_inside_it(start, pieces):
    text = start + "".join(pieces)
    assert all(0 <= secret.start < secret.end <= len(text) for secret in find_secrets(text))
