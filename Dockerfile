FROM python:3.11-slim

WORKDIR /build
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY src src
RUN pip install --no-cache-dir --constraint constraints.txt ".[server,postgres,llm,pdf,tracing]"

RUN useradd --create-home --uid 10001 keepsay
USER 10001
WORKDIR /home/keepsay
# With the models in the image, a container starts without a network.
RUN keepsay download

EXPOSE 8765
ENTRYPOINT ["keepsay"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8765"]
