FROM --platform=$BUILDPLATFORM golang:1.26.8 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath \
      -ldflags "-s -w -X github.com/rungraph/rungraph/internal/app/cli.release=$VERSION" -o /out/rungraph . \
    && mkdir /out/data

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/rungraph /usr/local/bin/rungraph
COPY --from=build --chown=65532:65532 /out/data /data
ENV RUNGRAPH_LISTEN=:4000 RUNGRAPH_DATA=/data RUNGRAPH_LOG_FORMAT=json
USER 65532:65532
VOLUME /data
EXPOSE 4000
ENTRYPOINT ["rungraph"]
CMD ["serve"]
