# shellcheck shell=bash
# The Debian 12 packages that each job needs, and `install_packages SET...`. Source common.sh first.

declare -A PACKAGE_SETS=(
  [build]="g++ cmake ninja-build pkg-config libibverbs-dev librdmacm-dev libibumad-dev ibverbs-providers
    libboost-dev libssl-dev libmnl-dev libyaml-cpp-dev nlohmann-json3-dev libcli11-dev
    prometheus-cpp-dev libspdlog-dev libfmt-dev libsystemd-dev zlib1g-dev libcrypt-dev libre2-dev"
  [timing]="time"
  [unit]="clang-19 libclang-rt-19-dev libgtest-dev libgmock-dev librapidcheck-dev"
  [lint]="git clang-format-19 clang-tidy-22 shellcheck flake8 mypy python3-markdown-it"
  [program]="util-linux python3 python3-pytest python3-yaml openssl curl"
  [monitoring]="python3-yaml prometheus prometheus-alertmanager prometheus-node-exporter"
  [site]="chromium chromium-driver python3-selenium fonts-dejavu-core slurmctld slurmd slurm-client munge jq
    ibsim-utils libumad2sim0 opensm infiniband-diags lldpd iproute2"
  [lab]="python3 qemu-system-x86 busybox-static kmod cpio iproute2 nftables procps util-linux ibverbs-providers
    ibverbs-utils rdmacm-utils perftest"
  [generate]="python3 python3-yaml python3-markdown-it"
  [releases]="git"
  [deb]="debhelper dpkg-dev"
  [rpm]="rpm"
  [portable]="cmake ninja-build pkg-config make perl dpkg-dev xz-utils bzip2 autoconf automake libtool libltdl-dev
    python3-six unicode-data"
  [package]="debhelper dpkg-dev lintian rpm rpmlint mmdebstrap systemd git man-db zsh bash-completion"
  [image]="umoci jq"
  [platforms]="qemu-user ansible-core umoci"
  [node]="nodejs npm"
)

missing_packages() {
  local set package installed
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n')
  for set in "$@"; do
    # Node.js often comes from elsewhere than Debian, and Debian's npm conflicts with those builds.
    if [[ $set == node ]] && command -v npm >/dev/null; then continue; fi
    for package in ${PACKAGE_SETS[$set]:?no such package set}; do
      [[ $'\n'$installed$'\n' == *$'\n'"installed $package"$'\n'* ]] || echo "$package"
    done
  done | sort -u
}

install_packages() {
  if ! command -v apt-get >/dev/null; then
    say "This is not Debian: assuming that the packages in scripts/lib/packages.sh have their equals here"
    return
  fi
  local missing
  missing=$(missing_packages "$@")
  [[ -n $missing ]] || return 0
  say "Installing ${missing//$'\n'/ }"
  need_root "Installing packages"
  # shellcheck disable=SC2086 # One word for each package.
  "${AS_ROOT[@]}" "$CHECKOUT/scripts/lib/install-without-services" $missing
}
