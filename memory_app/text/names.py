"""Well-known names, by which mentions of things are told from ordinary words."""

import re


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


EXTENSIONS = _names(
    """
    adoc astro bash bat bazel bzl c cc cfg cjs clj cmake conf cpp cs csproj css csv cts dart erb ex
    exs go gradle graphql h hcl hpp hs html ini ipynb java jinja js json json5 jsonc jsonl jsx kt
    kts less lock lua md mdc mdx mjs mts nix php plist png po prisma properties proto ps1 py pyi rb
    rs rst sass scala scss sh snap sql svelte svg swift tf tfvars toml ts tsx txt vue xml yaml yml
    zig
    """
)
FILE_NAMES = _names(
    """
    .dockerignore .editorconfig .env .env.example .eslintrc .gitattributes .gitignore .npmrc .nvmrc
    .prettierrc .python-version CODEOWNERS Dockerfile Gemfile Jenkinsfile Justfile Makefile Pipfile
    Procfile Rakefile go.mod go.sum justfile
    """
)
# A path with no extension and no closing slash might be a branch, a media type or "and/or".
SOURCE_FOLDERS = _names(
    """
    .github app apps backend bin cmd components config frontend infra internal lib libs packages
    pkg script scripts services src tests tools
    """
)
# Spelled like a file or a symbol, but neither.
PRODUCTS = _names(
    """
    alpine.js angular.js backbone.js chart.js d3.js ember.js express.js moment.js nest.js next.js
    node.js nuxt.js react.js three.js vue.js request.json response.json res.json
    camelcase pascalcase snake_case upper_case upper_snake_case screaming_snake_case
    bitbucket chatgpt codeql coffeescript devops docstring fastapi github gitlab graphql intellij
    javascript jetbrains jquery linkedin macbook macos openai openapi paypal postgis powershell
    pycharm pypi pytorch sharepoint tensorflow typescript webassembly webkit websocket websockets
    whatsapp wordpress youtube
    """
)
_SERVICES = _names(
    """
    auth0 bigquery cassandra celery clickhouse cloudflare cloudfront datadog docker dynamodb
    elasticsearch firebase grafana heroku jenkins jira kafka keycloak kubernetes launchdarkly
    mariadb memcached minio mongodb mysql nginx okta opensearch pagerduty pgbouncer postgresql
    prometheus rabbitmq redis s3 sendgrid sentry sqlite sqs stripe supabase terraform twilio vercel
    """
)
SERVICES = {name: name for name in _SERVICES} | {
    "k8s": "kubernetes",
    "mongo": "mongodb",
    "postgres": "postgresql",
    "psql": "postgresql",
    "sqlite3": "sqlite",
}
# What pnpm and yarn do themselves. They take any other word for a script.
RUNNER_COMMANDS = _names(
    """
    add audit bin cache config create dedupe deploy dlx env exec fetch global i import info init
    install link list ls outdated pack patch prune publish rebuild remove rm run store unlink up
    update upgrade version why workspace workspaces
    """
)
PLACEHOLDERS = re.compile(
    r"(?i:path/to/|(?<![a-z])(?:foo|baz|qux|xxx+|xyz|yyyy|nnnn)(?:bar)?(?![a-z]))"
    r"|(?<![A-Za-z])(?:[Mm]y|[Yy]our|[Ss]ome)(?:[-_/A-Z](?!QL)|file|app)|[a-z](?:Foo|Xxx)"
    r"|(?i:(?:component|module|feature|package)[-_]?name)"
    r"|(?:^|/)(?:example|file|filename|name)\.\w+$"
)
