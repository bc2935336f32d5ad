/* Names and values, which may hold any bytes, on their way to the output. */
#ifndef TW_CLI_TEXT_H
#define TW_CLI_TEXT_H

#include <stdio.h>
#include <wchar.h>

#include <tickwood/value.h>

#define REPLACEMENT_CHARACTER L'\uFFFD'

/* Reads the character at `*text` and moves past it. A byte that is not UTF-8 reads as
 * REPLACEMENT_CHARACTER. */
wchar_t take_character(const char **text, const char *end);

/* For a terminal: what cannot be printed becomes REPLACEMENT_CHARACTER. */
void put_printable(FILE *out, const char *text);

/* As one word of a command for Bash, in quotes where it needs them. */
void put_shell_word(FILE *out, const char *text);

/* A copy in which each byte that is not UTF-8 is REPLACEMENT_CHARACTER. The caller frees it. */
char *repair_text(const char *text);

/* As the content of an element or an attribute, in ASCII. */
void put_xml_text(FILE *out, const char *text);

/* tw_format_value and tw_describe_fault, whole. The caller frees the text. */
char *format_value(tw_value value);
char *describe_fault(const tw_instance *instance);

/* The value of a root entry, which is what a run shows of the blackboard; TW_NONE for any other. */
tw_value root_value(const tw_program *program, const tw_instance *instance, tw_entry entry);

#endif
