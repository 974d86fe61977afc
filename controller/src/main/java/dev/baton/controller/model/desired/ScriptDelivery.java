package dev.baton.controller.model.desired;

/**
 * How far this operator's edition of the pod scripts has come.
 *
 * @param reach {@link #NOBODY}, {@link #EVERYONE}, or the address of the one member that tries them
 */
public record ScriptDelivery(String edition, String reach) {
    public static final String NOBODY = "nobody";
    public static final String EVERYONE = "everyone";
    public static final ScriptDelivery SETTLED = new ScriptDelivery("", EVERYONE);

    public static ScriptDelivery parse(String text) {
        String[] words = text.split(" ", 2);
        return new ScriptDelivery(words[0], words[1]);
    }

    @Override
    public String toString() {
        return edition + " " + reach;
    }
}
