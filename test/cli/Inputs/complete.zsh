# Usage: complete.zsh FOLDER LINE. Prints what LINE becomes after Tab, with the completions of FOLDER.
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "fpath=(${(q)1} \$fpath); autoload compinit; compinit -u -D; traverse-tidy() { print ran: \$@ :\$((6 * 7)) }"
zpty -w shell "$2"$'\t'
zpty -r -m shell output '*:42*'
zpty -d shell
print -r -- "${output##*ran:}"
