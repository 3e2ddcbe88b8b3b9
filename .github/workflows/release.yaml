# A tag such as v1.2.3 publishes the image and the chart under the repository's owner.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write
  packages: write

jobs:
  release:
    runs-on: ubuntu-24.04
    env:
      CHART: helm/temporal-resource-operator
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: azure/setup-helm@v4
      - uses: docker/setup-buildx-action@v3

      - name: Check the tag against the code
        run: |
          version=${GITHUB_REF_NAME#v}
          if ! grep -qxF "version = \"$version\"" Cargo.toml ||
            ! grep -qxF "version: $version" "$CHART/Chart.yaml" ||
            ! grep -qxF "appVersion: $version" "$CHART/Chart.yaml"; then
            echo "::error::Set the version to $version in Cargo.toml and Chart.yaml, then tag again."
            exit 1
          fi
          {
            echo "VERSION=$version"
            echo "REPOSITORY=ghcr.io/${GITHUB_REPOSITORY,,}"
            echo "CHARTS=oci://ghcr.io/${GITHUB_REPOSITORY_OWNER,,}/charts"
          } >>"$GITHUB_ENV"

      - name: Log in
        env:
          TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          helm registry login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"

      - name: Publish the image
        run: |
          docker buildx build --platform linux/amd64,linux/arm64 --tag "$REPOSITORY:$VERSION" \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" --push .

      - name: Publish the chart, with that image as its default
        run: |
          sed -i -e '/# No image is published/d' \
            -e "s|localhost/temporal-resource-operator|$REPOSITORY|" "$CHART/values.yaml"
          helm lint --strict "$CHART"
          helm package "$CHART" --destination dist
          helm push "dist/temporal-resource-operator-$VERSION.tgz" "$CHARTS"

      - uses: mamba-org/setup-micromamba@v2
      - name: Publish the install manifest
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          make installer IMAGE="$REPOSITORY:$VERSION"
          gh release create "$GITHUB_REF_NAME" --generate-notes dist/install.yaml
