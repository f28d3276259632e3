#include "base/text.h"
#include "cli/options/manual.h"

#include <stdio.h>
#include <string.h>

static bool value_is(const struct option *option, const char *name) {
    return !strcmp(option->value, name);
}

// The words of the list in a help text such as "in text (default), csv or json instead".
static void add_listed_words(struct buffer *words, const char *help) {
    static const char mark[] = " (default)";
    bool last = false;
    for (const char *word = help; *word; word += strspn(word, ", ")) {
        size_t size = strcspn(word, ", ");
        const char *rest = word + size;
        rest += text_starts_with(rest, mark) ? strlen(mark) : 0;
        if (last || *rest == ',' || text_starts_with(rest, " or "))
            buffer_printf(words, "%s%.*s", words->size ? " " : "", (int)size, word);
        if (last)
            return;
        last = text_starts_with(word, "or ");
        word = rest;
    }
}

// The values that help offers, separated by spaces; empty where any will do. The caller frees it.
static char *choices_of(const struct option *option) {
    static const char *const listed[] = {"COLUMN", "FORMAT", "GROUP", "STAT", "TOOL"};
    AUTO(buffer_free) struct buffer words = {0};
    for (size_t i = 0; i < COUNT_OF(listed); i++)
        if (value_is(option, listed[i]))
            add_listed_words(&words, option->help);
    if (strchr(option->value, '|'))
        for (const char *at = option->value; *at; at++)
            buffer_add(&words, *at == '|' ? " " : at, 1);
    return copy_text(buffer_text(&words));
}

static void each_option(const struct command *command, void (*print)(const struct option *)) {
    for (size_t i = 0; i < COUNT_OF(command->groups) && command->groups[i]; i++)
        for (const struct option *option = command->groups[i]->options; option->name; option++)
            print(option);
}

static void print_bash_flag(const struct option *option) {
    printf("--%s ", option->name);
}

static void print_bash_value(const struct option *option) {
    if (!option->value)
        return;
    AUTO_FREE char *choices = choices_of(option);
    const char *value =
        value_is(option, "FILE") || value_is(option, "DIR") ? option->value : choices;
    printf(" [--%s]='%s'", option->name, value);
    if (option->letter)
        printf(" [-%c]='%s'", option->letter, value);
}

// It needs no bash-completion package, but uses that for the command that `run` is given.
static const char bash_logic[] =
    "    *) return ;;\n"
    "    esac\n"
    "    for ((i = 2; i < COMP_CWORD; i++)); do\n"
    "        word=${COMP_WORDS[i]}\n"
    "        if [[ $word == [=:] ]]; then\n"
    "            # Bash splits words here, so what follows still belongs to the last one.\n"
    "            [[ $option ]] || joined=1\n"
    "        elif [[ $option || $joined ]]; then\n"
    "            option='' joined=''\n"
    "        elif [[ $word == -- && ! $ended ]]; then\n"
    "            ended=1\n"
    "        elif [[ $word == -?* && ! $ended ]]; then\n"
    "            [[ ${values[$word]+set} ]] && option=$word\n"
    "        elif [[ $wraps ]]; then\n"
    "            break\n"
    "        fi\n"
    "    done\n"
    "    [[ $current == = ]] && current=''\n"
    "    if [[ $option ]]; then\n"
    "        case ${values[$option]} in\n"
    "        FILE) compopt -o default ;;\n"
    "        DIR) compopt -o dirnames ;;\n"
    "        *) mapfile -t COMPREPLY < <(compgen -W \"${values[$option]}\" -- \"$current\") ;;\n"
    "        esac\n"
    "    elif ((i == COMP_CWORD)) && [[ $current == -* && ! $ended ]]; then\n"
    "        mapfile -t COMPREPLY < <(compgen -W \"$flags\" -- \"$current\")\n"
    "    elif [[ $wraps ]] && declare -F _command_offset >/dev/null; then\n"
    "        _command_offset \"$i\"\n"
    "    else\n"
    "        compopt -o default\n"
    "        if ((i == COMP_CWORD)) && [[ $wraps && $current != */* ]]; then\n"
    "            mapfile -t COMPREPLY < <(compgen -c -- \"$current\")\n"
    "        fi\n"
    "    fi\n"
    "}\n"
    "complete -F _nestprof nestprof";

void print_bash_completion(const struct command *const *commands) {
    printf("# Completion for bash, written by `nestprof help --bash`.\n_nestprof() {\n"
           "    local current=${COMP_WORDS[COMP_CWORD]} flags i word\n"
           "    local wraps='' option='' joined='' ended=''\n"
           "    local -A values\n    COMPREPLY=()\n"
           "    if ((COMP_CWORD == 1)) || [[ ${COMP_WORDS[1]} == help ]]; then\n"
           "        flags='");
    for (const struct command *const *command = commands; *command; command++)
        printf("%s ", (*command)->name);
    puts("help'\n        ((COMP_CWORD == 1)) && flags+=' --help --version'\n"
         "        mapfile -t COMPREPLY < <(compgen -W \"$flags\" -- \"$current\")\n"
         "        return\n    fi\n    case ${COMP_WORDS[1]} in");
    for (; *commands; commands++) {
        printf("    %s)\n        flags='", (*commands)->name);
        each_option(*commands, print_bash_flag);
        printf("--help'\n        values=(");
        each_option(*commands, print_bash_value);
        printf(" )\n%s        ;;\n",
               (*commands)->options_end_at_operand ? "        wraps=1\n" : "");
    }
    puts(bash_logic);
}

// Inside single quotes, as a description.
static void print_zsh_text(const char *text) {
    for (; *text; text++)
        if (*text == '\'')
            fputs("'\\''", stdout);
        else
            printf("%s%c", strchr("[]:\\", *text) ? "\\" : "", *text);
}

static void print_zsh_option(const struct option *option) {
    // Every option may be repeated: where it is no list, the last one counts.
    printf("            '*'");
    if (option->letter)
        printf("{-%c%s,", option->letter, option->value ? "+" : "");
    printf("--%s%s%s'[", option->name, option->value ? "=" : "", option->letter ? "}" : "");
    print_zsh_text(option->help);
    putchar(']');
    if (option->value) {
        AUTO_FREE char *choices = choices_of(option);
        printf(":%s:", option->value);
        if (*choices)
            printf("(%s)", choices);
        else
            fputs(value_is(option, "FILE")  ? "_files"
                  : value_is(option, "DIR") ? "_files -/"
                                            : " ",
                  stdout);
    }
    puts("' \\");
}

void print_zsh_completion(const struct command *const *commands) {
    puts("#compdef nestprof\n# Completion for zsh, written by `nestprof help --zsh`.\n\n"
         "local -a subcommands=(");
    for (const struct command *const *command = commands; *command; command++) {
        printf("    '%s:", (*command)->name);
        print_zsh_text((*command)->summary);
        puts("'");
    }
    puts("    'help:List the options of a command'\n)\n"
         "if ((CURRENT == 2)) || [[ $words[2] == help ]]; then\n"
         "    _describe command subcommands\n    return\nfi\n"
         "shift words\n((CURRENT--))\ncase $words[1] in");
    for (; *commands; commands++) {
        bool wraps = (*commands)->options_end_at_operand;
        printf("    %s)\n        _arguments -S \\\n", (*commands)->name);
        each_option(*commands, print_zsh_option);
        printf("            '--help[list these options]' %s\n        ;;\n",
               wraps ? "'(-)1:program:_command_names -e' '*::argument:_normal'"
                     : "'*:profile:_files'");
    }
    puts("esac");
}
