<script setup lang="ts">
import { Search } from '@element-plus/icons-vue'
import { ElInput } from 'element-plus'
import { ref } from 'vue'
import { api } from '../../api/client'
import { useLoaded } from '../../api/loading'
import EmptyState from '../../components/EmptyState.vue'
import { useSettled } from '../../components/settled'
import WhenLoaded from '../../components/WhenLoaded.vue'
import { t } from '../wording'
import PassageView from './PassageView.vue'

/** Shows its slot until something is searched for. */
const { baseId } = defineProps<{ baseId?: string }>()
const typed = ref('')
const query = useSettled(typed)
const found = useLoaded(async () =>
  query.value ? (await api.post('/knowledge/search', { query: query.value, base_id: baseId })).items : undefined,
)
</script>

<template>
  <ElInput
    v-model="typed"
    :prefix-icon="Search"
    :placeholder="t('searchDocuments')"
    :aria-label="t('searchDocuments')"
    clearable
  />
  <slot v-if="!query" />
  <WhenLoaded v-else :loaded="found">
    <template #default="{ value }">
      <ul class="ruled">
        <li v-for="passage in value" :key="passage.mark"><PassageView :passage /></li>
      </ul>
    </template>
    <template #empty><EmptyState :icon="Search" :title="t('nothingFound')" /></template>
  </WhenLoaded>
</template>
