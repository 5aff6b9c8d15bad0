<script setup lang="ts">
import { activityOf, isRunning } from '../../activity/activity'
import { unread } from '../../activity/attention'
import type { Schema } from '../../api/types'
import { t } from '../wording'

defineProps<{ heading: string; threads: Schema<'ListedThread'>[] }>()
</script>

<template>
  <p class="faint heading">{{ heading }}</p>
  <RouterLink v-for="{ id, title, snippet } in threads" :key="id" :to="`/threads/${id}`" class="entry">
    <span class="grow">
      <span class="clipped">{{ title || t('untitled') }}</span>
      <span v-if="snippet" class="clipped faint">{{ snippet }}</span>
    </span>
    <i v-if="isRunning(activityOf(id))" class="dot pulsing" role="img" :aria-label="t('working')" />
    <i v-else-if="unread.has(id)" class="dot" role="img" :aria-label="t('unread')" />
  </RouterLink>
</template>

<style scoped>
.heading {
  margin: 14px 10px 2px;
  font-size: 12px;
}
.clipped {
  display: block;
}
</style>
