# A PAN submission: docker run --network none IMAGE /input/dataset.jsonl /output
FROM python:3.11-slim

# LightGBM needs the OpenMP library.
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*

COPY . /src
RUN pip install --no-cache-dir /src

# The task runs offline, so the parser and the compiled kernels go into the image.
ENV STYLOMETRY_CACHE=/opt/stylometry
RUN stylometry download && chmod -R a+rX /opt/stylometry

ENTRYPOINT ["stylometry", "pan"]
