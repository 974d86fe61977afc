package dev.baton.controller.model.member;

/** A place in a shard. Its pod, volume and Service all have this name. The index says nothing about the role. */
public record MemberId(String name, int shard, int index) implements Comparable<MemberId> {

    @Override
    public int compareTo(MemberId other) {
        return shard != other.shard ? Integer.compare(shard, other.shard) : Integer.compare(index, other.index);
    }

    @Override
    public String toString() {
        return name;
    }
}
