FROM python:3.13-slim
ENV UV_PROJECT_ENVIRONMENT=/opt/labsys UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1 \
    PATH=/opt/labsys/bin:$PATH LABSYS_DATA_DIR=/data PYTHONUNBUFFERED=1
# The typesetter's own fonts lack Chinese, Japanese and Korean. It finds others by fontconfig's settings.
RUN apt-get update \
    && apt-get install -y --no-install-recommends fontconfig-config fonts-wqy-microhei \
    && rm -rf /var/lib/apt/lists/*
RUN pip install --no-cache-dir uv

WORKDIR /src
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --no-install-project
COPY . .
RUN uv sync --frozen --no-dev --no-editable \
    && useradd --create-home labsys \
    && install -d -o labsys -m 700 /data

USER labsys
WORKDIR /data
CMD ["labsys", "serve", "--bind", "0.0.0.0:8000"]
