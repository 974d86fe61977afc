package dev.baton.controller.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.baton.acl.Password;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RedactionTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                ">>> 'primaryauth \"%s\"'",
                ">>> 'MASTERAUTH %s'",
                "requirepass %s",
                "Error in user declaration '>%s': Syntax error",
                "ERR unknown command 'migrate', with args beginning with: 'h' 'AUTH2' 'u' '%s'",
                "dial redis://user:%s@host failed"
            })
    void aPasswordIsHiddenWhateverItLooksLike(String said) {
        assertThat(Redaction.of(said.formatted("s3cret!"))).contains("(hidden)").doesNotContain("s3cret");
    }

    @Test
    void oneOfBatonsIsHiddenWhereverItStands() {
        Password password = Password.generate();

        assertThat(Redaction.of("a" + "-" + password.reveal() + " " + password.rule()))
                .isEqualTo("a-(hidden) #(hidden)");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "ERR Unknown node 0123456789abcdef0123456789abcdef01234567",
                ">>> 'hz \"x\"' argument couldn't be parsed into an integer",
                "ERR Unknown option or number of arguments for CONFIG SET - 'bogus'"
            })
    void theRestStaysReadable(String said) {
        assertThat(Redaction.of(said)).isEqualTo(said);
    }
}
