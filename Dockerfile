FROM python:3.13-slim-trixie

# For `backup` and `restore`. Its major version must not be older than the server's.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends postgresql-client \
    && rm -rf /var/lib/apt/lists/*

COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt /src \
    && useradd --create-home memory \
    && install --directory --owner=memory --mode=700 /data

ENV MEMORY_HOME=/data MEMORY_MODEL_DIR=/data/model MEMORY_LOG_FORMAT=json PYTHONUNBUFFERED=1
USER memory
WORKDIR /data
EXPOSE 8000
CMD ["uvicorn", "memory_app.asgi:application", "--host=0.0.0.0", "--no-access-log"]
