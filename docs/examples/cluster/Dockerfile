# Build from the root of a clone. This file has not been built or run.
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /askhook ./cmd/askhook

FROM debian:stable-slim
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/* \
    && useradd --system --create-home askhook
COPY --from=build /askhook /usr/local/bin/askhook
USER askhook
ENV ASKHOOK_LISTEN=0.0.0.0:7463 ASKHOOK_LOG_FORMAT=json
EXPOSE 7463
ENTRYPOINT ["askhook"]
CMD ["serve"]
