FROM python:3.11-slim

# LightGBM needs OpenMP.
RUN apt-get update \
    && apt-get install -y --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/*

COPY . /src
RUN pip install --no-cache-dir -c /src/constraints.txt /src \
    && useradd --create-home --uid 1000 roadrisk \
    && install -d -o roadrisk /data

USER roadrisk
WORKDIR /data
ENV PYTHONUNBUFFERED=1
ENTRYPOINT ["roadrisk"]
CMD ["--help"]
