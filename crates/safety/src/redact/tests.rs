use proptest::prelude::*;
use serde_json::json;

use super::*;

fn redact(text: &str) -> String {
    Redactor::default().redact(text)
}

/// Secrets are built here, so that scanners do not take the repository for a leak.
fn random(length: usize) -> String {
    "q7Zx2Lm9Vb4Kd8Rt1Wn6Hs3Jp5Fg0Yc".chars().cycle().take(length).collect()
}

fn pem(kind: &str, separator: &str) -> String {
    let label = |edge: &str| format!("-----{edge} {kind} KEY-----");
    [label("BEGIN"), random(64), random(64), random(7) + "=", label("END")].join(separator)
}

#[test]
fn hides_tokens_of_known_formats() {
    let prefixes = "sk- sk-proj- sk-ant-api03- sk-or-v1- gsk_ hf_ sk_live_ rk_test_ whsec_ ghp_ github_pat_ glpat- xoxb- \
        AIza GOCSPX- ya29. SG. hvs. rubygems_ npm_ pypi- dop_v1_ shpat_ key- sntrys_ $2a$12$";
    let mut tokens: Vec<_> =
        prefixes.split(' ').map(|prefix| format!("{prefix}{}", random(48))).collect();
    tokens.push(format!("AKIA{}", random(16).to_uppercase()));
    tokens.push(format!("eyJ{0}.eyJ{0}.{0}", random(20)));
    for token in tokens {
        for template in ["@", "rejected @.", "[\"a\\n@\"]", "a%3D@&b", "鍵は@です"] {
            assert_eq!(
                redact(&template.replace('@', &token)),
                template.replace('@', &mark(&token))
            );
        }
    }
}

#[test]
fn hides_values_by_their_names_and_places() {
    let anything = [
        r#"password = "§""#,
        r#"#<Client @api_key="§", @a=1>"#,
        r#"{:token=>"§", :a=>1}"#,
        r#"{"secret" => "§"}"#,
        r#"connect(token: '§')"#,
        r#"#<struct password="§">"#,
        r#"{"clientSecret":"§","a":"b"}"#,
        r#""{\"password\":\"§\",\"a\":\"b\"}""#,
        r#"ENV["AWS_SECRET_ACCESS_KEY"] ||= "§""#,
        r#"ENV.fetch("SECRET_KEY_BASE", "§")"#,
        r#"[["email", "a"], ["password_digest", "§"]]"#,
        r#"{"Authorization"=>"Bearer §"}"#,
        r#"user.password == "§""#,
        r#"password: "§"#,
        "db:\n  password: §\n  host: a",
        "config/database.yml:4:  password: § # old",
        r#""db:\n  password: §\n  host: a""#,
        "private_key: |\n  §\nhost: a",
        "export DB_PASS=§\nA=1",
        "PGPASSWORD=§ psql",
        "mysql --password=§ shop",
        "host=db password=§ user=a",
        "Server=db;Password=§;User=a",
        "GET /a?access_token=§&page=2",
        "curl -H 'Authorization: Basic §' a",
        "X-Api-Key: §\r\nHost: a",
        "postgres://app:§@db:5432/shop",
        "redis://:§@localhost",
        r#"[[:password, "§"]]"#,
        r#"set :password, "§""#,
        r#"{"authorization"=>["Bearer §"]}"#,
        r#"@password = +"§""#,
        r#"BUNDLE_GEMS__EXAMPLE__COM: "§""#,
        "user%5Btoken%5D=§&a=1",
        "user[password]=§&a=1",
        "<password>§</password>",
        "ALTER USER a WITH PASSWORD '§'",
    ];
    let generated = [
        "aws_secret_access_key = §",
        "STRIPE_KEY=§",
        "TOKEN_GITHUB=§",
        "mysql --password § shop",
        "stripe_key: \"§\"",
        "/maps?key=§",
        "sent Bearer § today",
        "the token: § expired",
        "https://§@github.com/a/b",
        "https://hooks.slack.com/services/§",
    ];
    let cases = [
        ("hunter", &anything[..]),
        ("pässw0rd!", &anything),
        (&random(32), &anything),
        (&random(32), &generated),
    ];
    for (secret, templates) in cases {
        for template in templates {
            assert_eq!(
                redact(&template.replace('§', secret)),
                template.replace('§', &mark(secret))
            );
        }
    }
}

#[test]
fn hides_awkward_values_whole() {
    for (template, secret) in [
        (r#"password: "§", a: "b""#, r#"a \"b\" c\\"#),
        ("mysql2://app:§@db/shop", "p@ss/w#rd"),
        ("Cookie: §\nHost: a", "a=1; _session=xyz"),
        ("pwd = \"§\"", "hunter2"),
        ("password = §", "hunter2"),
        ("SECRET=§", "a(b;c&d"),
        ("password: §", "123456"),
        ("  password: §\n", "my.pass.w0rd"),
        ("  password: §\n", "@dm1n(x"),
    ] {
        assert_eq!(redact(&template.replace('§', secret)), template.replace('§', &mark(secret)));
    }
}

/// Each `§` of each template stands for the secret, and the rest must stay.
#[track_caller]
fn assert_hides(secrets: &[&str], templates: &[&str]) {
    let mut wrong = Vec::new();
    for (secret, template) in secrets.iter().flat_map(|it| templates.iter().map(move |t| (it, t))) {
        let redacted = redact(&template.replace('§', secret));
        if redacted != template.replace('§', &mark(secret)) {
            wrong.push(redacted);
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn hides_passwords_that_are_given_by_position() {
    let anything = [
        r#"request.basic_auth("shop", "§")"#,
        r#"request.basic_auth user, '§' if user"#,
        r#""req.proxy_basic_auth(\"shop\", \"§\")\n""#,
        " 9| req.basic_auth(\n10|   config.fetch(:user, \"a\"),\n11|   \"§\"\n12| )",
        "ftp.login \"ann\",\r\n  \"§\"",
        r#"imap.login("ann@example.com", "§")"#,
        r#"imap.authenticate("PLAIN", "ann", "§")"#,
        r#"smtp.authenticate("ann", "§", :plain)"#,
        r#"user.authenticate("§")"#,
        r#"User.authenticate(params[:email], "§")"#,
        r#"redis.auth("§")"#,
        r#"http.auth.basic("ann", "§")"#,
        r#"HTTP.basic_auth(user: "ann", pass: "§")"#,
        r#"RestClient::Resource.new(url, "ann", "§")"#,
        "req.basic_auth(%q{ann}, %q{§})",
        r#"cipher.pkcs5_keyivgen("§", salt)"#,
        r#"key.export(cipher, "§")"#,
        r#"agent.add_auth("https://a.test", "ann", "§")"#,
        r#"sign_in "ann", "§""#,
        r#"user.valid_password?("§")"#,
        r#"user.reset_password("§", "§")"#,
        r#"Net::SMTP.start("mail.test", 587, "a.test", "ann", "§", :login) { }"#,
        r#"smtp.start("a.test", "ann", "§", :plain)"#,
        r#"Net::FTP.open("ftp.test", "ann", "§")"#,
        r#"Net::POP3.start(host, 110, "ann", "§")"#,
        r#"Net::HTTP.new(host, 80, "proxy.test", 8080, "ann", "§")"#,
        r#"Net::HTTP::Proxy("proxy.test", 8080, "ann", "§")"#,
        r#"PG.connect("db", 5432, "", "", "shop", "ann", "§")"#,
        r#"DBI.connect("DBI:Mysql:shop", "ann", "§")"#,
        r#"Warehouse.connect("db.test", "ann", "§")"#,
        r#"Aws::Credentials.new("id", "§")"#,
        r#"Basic.encode_credentials("ann", "§")"#,
        r#"Twilio::REST::Client.new(sid, "§")"#,
        r#"OpenSSL::PKey::RSA.new(File.read("a.pem"), "§")"#,
        r#"OpenSSL::HMAC.hexdigest("SHA256", "§", body)"#,
        r#"JWT.encode({ id: 1, a: "b" }, "§", "HS256")"#,
        r#"BCrypt::Password.create("§")"#,
        r#"f.request :authorization, :basic, "ann", "§""#,
        r#"URI.open(url, http_basic_authentication: ["ann", "§"])"#,
        "def open_vault(name, passphrase) = 1\nopen_vault(\"main\", \"§\")",
        "class Shop\n  def initialize(user, password = nil)\n  end\nend\nShop.new('ann', '§')",
        "Account = Struct.new(:name, :secret)\nAccount.new(\"ann\", \"§\")",
    ];
    assert_hides(&["hunter", "tulip-93-Granite", "amber kettle, (road)", "pässw0rd!"], &anything);
    let odd = [
        r#"Acme::Client.new("eu-west-1", "§")"#,
        r#"ldap.bind(dn, "§")"#,
        r#"db.connect("ann", "§")"#,
    ];
    assert_hides(&["hunter22", "tulip-93-Granite", "pässw0rd!"], &odd);
}

#[test]
fn hides_passwords_on_command_lines() {
    let bare = [
        "mysql -u root -p§ shop",
        "/usr/bin/mysqldump -P 3306 -p§",
        r#"system("mysql -uroot -p§")"#,
        r#""cd db\nmysql -p§\nls""#,
        "%x(mysql -p§)",
        "curl -s -u ann:§ https://a.test",
        "curl https://a.test \\\n  --user=ann:§",
        "`curl -uann:§ a.test`",
        "redis-cli -h cache -a § ping",
        "sshpass -p § ssh -p 22 a.test",
        "docker login -u ann -p § a.test",
        "ldapsearch -D cn=a -w § -b dc=a",
        "openssl rsa -passin pass:§ -in a.pem",
        "smbclient //a/b -U ann%§",
        "machine a.test\n  login ann\n  password §\n",
    ];
    assert_hides(&["hunter", "tulip-93-Granite", "pässw0rd!"], &bare);
    let quoted = [
        "mysql -p'§' shop",
        r#"system("mysql", "-u", user, "-p§")"#,
        r#"Open3.capture2("curl", "-u", "ann:§", url)"#,
        "curl -H 'A: b' -u 'ann:§' a.test",
        r#"sh "curl -u \"ann:§\" a.test""#,
        "CREATE USER ann IDENTIFIED BY '§';",
    ];
    assert_hides(&["hunter", "amber kettle road"], &quoted);
}

#[test]
fn hides_values_of_several_words_and_lines() {
    let files = [
        "vault:\n  passphrase: §\n  host: a b\n",
        "passphrase: § # rotated\nhost: a\n",
        "- password: §\n  user: a b\n",
        "\"password\": §\n",
        ":password: §\n",
        "password: !!str §\n",
        "recovery_phrase: §\n",
        "db: {user: ann, password: §, host: a b}\n",
        "env:\n  - name: DB_PASSWORD\n    value: §\n  - name: HOST\n    value: a b\n",
        "password: &shared §\n",
        "password: '§'\n",
        "password: §\n  §\nhost: a b\n",
        "password:\n  §\nhost: a b\n",
        "passwords:\n  - §\n  - §\nhost: a b\n",
        "a:\n  secret: |\n    §\n\n    §\n  host: a b\n",
        "a:\n  - secret: >- # folded\n      §\n      §\n    host: a b\n",
        "secret: |2+\n    §\n  §\nhost: a b\n",
        "PASSPHRASE=§\nHOST=a b\n",
        "export DB_PASSWORD=§ # old\n",
        "[db]\npassword = §\nhost = a b\n",
        "db.password=§\ndb.host=a b\n",
        "db.password = § \\\n  §\ndb.host = a b\n",
    ];
    let quoted =
        ["password: \"§\n  §\"\nhost: \"a\"\n", "SECRET='§\n§'\n", "secret = \"\"\"\n§\n\"\"\"\n"];
    let numbered = |file: &str| -> String {
        (9..).zip(file.lines()).map(|(number, line)| format!("{number:>2}| {line}\n")).collect()
    };
    for file in files.iter().chain(&quoted) {
        let windows = format!("\u{feff}{}", file.replace('\n', "\r\n"));
        assert_hides(
            &["amber kettle winter road", "Tür & 9 Tore!"],
            &[file, &windows, &numbered(file)],
        );
    }
    for file in files.iter().filter(|file| !file.contains(['"', '\\'])) {
        let inspected = format!("text = {file:?}");
        let windows = format!("\"\\uFEFF{}\"", file.replace('\n', "\\r\\n"));
        let lines = format!("{:?}", file.lines().collect::<Vec<_>>());
        assert_hides(&["amber kettle winter road"], &[&inspected, &windows, &lines]);
    }
    assert_hides(&["it''s a long road"], &["password: '§'\n"]);
    assert_hides(&["tiger"], &["[client]\nuser = ann\npassword = §\n"]);
    assert_hides(&["amber kettle"], &["config/vault.yml:2: passphrase: §"]);
}

#[test]
fn a_configuration_file_gives_away_even_what_looks_like_code_or_prose() {
    for (name, template, secret) in [
        ("vault.yml", "passphrase: §\n", "is this (really) it, or_not"),
        ("vault.yml", "# passphrase: §\n", "amber kettle winter"),
        ("vault.yml", "secret: |\n  §\n", "amber kettle winter"),
        (".env.local", "PASSPHRASE=§\n", "amber make winter"),
        ("app.properties", "db.password §\n", "amber kettle"),
        ("app.ini", "password = §\n", "sunshine"),
    ] {
        let mut redactor = Redactor::default();
        redactor.learn_file(name, &template.replace('§', secret));
        assert_eq!(redactor.redact(&format!("got {secret}.")), format!("got {}.", mark(secret)));
    }
    let mut redactor = Redactor::default();
    redactor.learn_file("devise.en.yml", "password: Your password\n");
    redactor.learn_file("database.yml", "password: <%= ENV['A'] %>\nsecret: *default\n");
    let text = "Your password is <%= ENV['A'] %> or *default";
    assert_eq!(redactor.redact(text), text);
}

#[test]
fn hides_private_keys_however_they_are_cut_or_escaped() {
    for kind in ["PRIVATE", "RSA PRIVATE", "OPENSSH PRIVATE"] {
        for separator in ["\n", "\r\n", "\\n", "\\\\n", "\n  12 | ", "\\n\" +\n  \""] {
            let key = pem(kind, separator);
            let third_line = key.rfind(&random(64)).unwrap();
            for text in [&key, &key[..third_line + 30], &key[..third_line + 9], &key[third_line..]]
            {
                let redacted = redact(text);
                assert!(
                    !redacted.contains(&random(5)) && redacted.contains(" KEY-----"),
                    "{redacted}"
                );
            }
        }
    }
    assert_eq!(redact(&pem("PUBLIC", "\n")), pem("PUBLIC", "\n"));
}

#[test]
fn ordinary_text_stays_as_it_is() {
    let text = include_str!("ordinary.txt");
    let redacted = redact(text);
    let changed: Vec<_> = redacted.lines().filter(|line| contains_redaction_mark(line)).collect();
    assert_eq!(changed, [""; 0]);
    assert_eq!(redacted, text);
}

#[test]
fn knows_secret_names() {
    for name in [
        "password",
        "@api_key",
        "APIKey",
        "X-Auth-Token",
        "SECRET_KEY_BASE",
        "RAILS_MASTER_KEY",
        "password2",
    ] {
        assert!(names::secrecy(name) == Some(names::Secrecy::Certain), "{name}");
    }
    for name in [
        "PWD",
        "SSH_AUTH_SOCK",
        "author",
        "key",
        "max_tokens",
        "password_field",
        "secretary",
        "token_type",
        "",
    ] {
        assert!(names::secrecy(name) != Some(names::Secrecy::Certain), "{name}");
    }
}

#[test]
fn a_learned_value_is_hidden_in_every_spelling() {
    let mut redactor = Redactor::default();
    redactor.learn_named("@password", "my \"p#{w}\" & é/1");
    redactor.learn_named("DATABASE_URL", "postgres://app:tiger123@db/shop");
    redactor.learn_secret("correct-horse-battery");
    for (template, spelling) in [
        ("a §.", "my \"p#{w}\" & é/1"),
        ("\"§\"", r#"my \"p\#{w}\" & é/1"#),
        ("\"§\"", r#"my \"p#{w}\" \u0026 é/1"#),
        ("?a=§", "my+%22p%23%7Bw%7D%22+%26+%C3%A9%2F1"),
        ("login failed with §", "tiger123"),
        ("x§x", "correct-horse-battery"),
        ("\"§…\" (21 chars)", "correct-ho"),
        ("\"§\"...", "correct-ho"),
        ("...§ b", "se-battery"),
    ] {
        assert_eq!(
            redactor.redact(&template.replace('§', spelling)),
            template.replace('§', &mark(spelling))
        );
    }
}

#[test]
fn ordinary_values_are_not_learned() {
    let mut redactor = Redactor::default();
    for value in
        ["test", "true", "password", "development", "1", "", "/run/secrets/db.txt", "sunshine"]
    {
        redactor.learn_named("DB_PASSWORD", value);
    }
    redactor.learn_named("HOSTNAME", "web-12345");
    redactor.learn_secret("ollama");
    redactor.learn_named("token", "customer");
    redactor.learn_named("token", "{% if a1 %}");
    assert_eq!(redactor.redact("{% if a1 %}"), "{% if a1 %}");
    let text = "a test is true in development: 1 password in /run/secrets/db.txt on web-12345, ollama, customer sunshines";
    assert_eq!(redactor.redact(text), text);
}

#[test]
fn the_oldest_learned_values_are_forgotten_but_never_a_provider_key() {
    let mut redactor = Redactor::default();
    redactor.learn_secret("provider-key");
    for number in 0..1100 {
        redactor.learn_named("token", &format!("{number:04}-value"));
        redactor.learn_named("token", "seen-often");
    }
    let redacted = redactor.redact("0000-value 1099-value provider-key seen-often");
    assert_eq!(
        redacted,
        "0000-value [redacted: 10 chars] [redacted: 12 chars] [redacted: 10 chars]"
    );
}

#[test]
fn applies_ruby_patterns() {
    for (pattern, template, secret) in [
        (r"(?i-mx:acme_\h+)", "a § z", "ACME_1f"),
        (r"(?m-ix:<a>.*<\/a>)", "§ z", "<a>\n</a>"),
        ("(?x-mi: pin [ #] \\d{,4} # a comment (\n)", "§5", "pin 1234"),
        (r"(?-mix:(?<=pin=)\d+(?=;))", "pin=§; 7;", "1234"),
        (r"(?-mix:pin=\K\d+)", "pin=§", "1234"),
        (r"(?-mix:(?<=a=)\d+|(?<=b=)\d+)", "b=§", "1234"),
        (r"(?-mix:(?<!\d)(?=.*\d)(?<n>X[[:alnum:]]++)(?!-))", "a § z", "X1b"),
        (r"(?-mix:\AEMP-\d+\z)", "id \"§\"", "EMP-12"),
        (r"(?-mix:\d*)", "a § z", "12"),
        (r"(?-mix:red|\p{Hiragana}+)", "§ [redacted: 1 chars]", "ひみつ"),
    ] {
        let mut redactor = Redactor::default();
        redactor.add_pattern(pattern).unwrap();
        redactor.add_pattern(pattern).unwrap();
        assert_eq!(redactor.patterns.len(), 1);
        assert_eq!(
            redactor.redact(&template.replace('§', secret)),
            template.replace('§', &mark(secret)),
            "{pattern}"
        );
    }
}

#[test]
fn a_pattern_that_cannot_be_used_says_why() {
    let error = Redactor::default().add_pattern(r"(a)\1").unwrap_err();
    assert_eq!(
        error.to_string(),
        r"cannot use the redaction pattern /(a)\1/: backreferences are not supported"
    );
}

#[test]
fn redacts_json_by_key_and_by_content() {
    let mut value = json!({"password": "abc", "token": null, "secret": "", "key": "id", "a": [{"b": "TOKEN=abcd"}]});
    let expected = json!({
        "password": "[redacted: 3 chars]", "token": null, "secret": "", "key": "id",
        "a": [{"b": "TOKEN=[redacted: 4 chars]"}],
    });
    for _ in 0..2 {
        Redactor::default().redact_json(&mut value);
        assert_eq!(value, expected);
    }
}

#[test]
fn only_a_whole_mark_is_a_mark() {
    assert!(contains_redaction_mark("a = \"[redacted: 12 chars]\""));
    assert!(!contains_redaction_mark("[redacted] [redacted: some chars] [REDACTED]"));
}

fn text() -> impl Strategy<Value = String> {
    let pieces = "password,TOKEN,api_key,Cookie,--secret,<,>,[,],+,%5B,%5D,=,: , => ,\",',\\,\\n,\n, ,  ,|,&,?,@,/,://,:,é,名,…,...,abc,1234,Bearer ,\
        login(,def ,mysql -p,curl -u ,machine ,\r,\u{feff},#,-,12| ,),sk-,eyJ,.,-----BEGIN ,-----END ,PRIVATE KEY-----,[redacted: 3 chars],[redacted: ,tigér,tigér-123";
    let pieces: Vec<_> = pieces.split(',').map(str::to_owned).chain([random(24)]).collect();
    prop::collection::vec(prop::sample::select(pieces), 0..24).prop_map(|all| all.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..Default::default()
    })]

    #[test]
    fn a_known_secret_never_remains_and_redacting_again_changes_nothing(text in text()) {
        let mut redactor = Redactor::default();
        redactor.learn_secret("tigér-123");
        let once = redactor.redact(&text);
        prop_assert!(!once.contains("tigér-123"));
        prop_assert_eq!(redactor.redact(&once), once);
    }
}
